<configuration>
<property><name>mapred.mapper.new-api</name><value>true</value></property>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>pairs.txt</value></property>
<property><name>mapreduce.job.encrypted-intermediate-data</name><value>true</value></property>
<property><name>mapreduce.job.inputformat.class</name><value>org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat</value></property>
<property><name>mapreduce.job.output.key.class</name><value>org.apache.hadoop.io.Text</value></property>
<property><name>mapreduce.job.reduces</name><value>3</value></property>
</configuration>
