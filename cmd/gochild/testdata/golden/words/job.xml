<configuration>
<property><name>mapred.combiner.class</name><value>org.apache.hadoop.mapred.lib.LongSumReducer</value></property>
<property><name>mapred.mapper.class</name><value>org.apache.hadoop.mapred.lib.TokenCountMapper</value></property>
<property><name>mapreduce.input.fileinputformat.inputdir</name><value>pairs.txt.gz</value></property>
<property><name>mapreduce.job.output.key.class</name><value>org.apache.hadoop.io.Text</value></property>
<property><name>mapreduce.job.output.value.class</name><value>org.apache.hadoop.io.LongWritable</value></property>
<property><name>mapreduce.job.reduces</name><value>2</value></property>
</configuration>
