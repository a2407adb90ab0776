<configuration>
<property><name>mapred.mapper.new-api</name><value>true</value></property>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>numbers.seq</value></property>
<property><name>mapreduce.job.inputformat.class</name><value>org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat</value></property>
<property><name>mapreduce.job.output.key.class</name><value>org.apache.hadoop.io.VLongWritable</value></property>
<property><name>mapreduce.job.output.value.class</name><value>org.apache.hadoop.io.DoubleWritable</value></property>
<property><name>mapreduce.job.reduces</name><value>3</value></property>
</configuration>
