<configuration>
  <property name="mapred.mapper.new-api" value="true"/>
  <property name="mapreduce.job.map.class" value="org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper"/>
  <property name="mapreduce.job.combine.class" value="org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer"/>
  <property name="mapreduce.map.output.key.class" value="org.apache.hadoop.io.Text"/>
  <property name="mapreduce.map.output.value.class" value="org.apache.hadoop.io.IntWritable"/>
  <property name="mapreduce.job.reduces" value="2"/>
</configuration>
