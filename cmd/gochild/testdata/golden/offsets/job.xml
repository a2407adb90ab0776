<configuration>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>pairs.txt.bz2</value></property>
<property><name>mapreduce.job.reduces</name><value>100</value></property>
</configuration>
