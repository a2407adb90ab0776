import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OracleArgs;
import org.apache.hadoop.mapred.OracleMap;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs a whole job on Hadoop's local runner and prints its counters. The first argument is "job"
 * or "streaming", or else "settings" to print the properties that Streaming's options set.
 */
public final class RunJob {
  public static void main(String[] argv) throws Exception {
    String mode = argv[0];
    String[] args = Arrays.copyOfRange(argv, 1, argv.length);
    if (mode.equals("job")) {
      run(new OracleArgs(args).job());
      return;
    }
    StreamJob streaming =
        new StreamJob() {
          @Override
          public int submitAndMonitorJob() throws java.io.IOException {
            if (mode.equals("streaming")) {
              RunJob.run(jobConf_);
              return 0;
            }
            JobConf defaults = new JobConf();
            for (Map.Entry<String, String> entry : jobConf_) {
              if (!entry.getValue().equals(defaults.getRaw(entry.getKey()))) {
                Fields.write(System.out, entry.getKey(), entry.getValue());
              }
            }
            return 0;
          }
        };
    if (ToolRunner.run(streaming, args) != 0) {
      throw new IllegalArgumentException("Streaming refuses its options");
    }
  }

  private static void run(JobConf job) throws java.io.IOException {
    job.setInt("mapreduce.client.completion.pollinterval", 10);
    job.setInt("mapreduce.client.progressmonitor.pollinterval", 10);
    job.set("hadoop.tmp.dir", new java.io.File("_hadoop").getAbsolutePath());
    job.set("mapreduce.jobtracker.staging.root.dir", "${hadoop.tmp.dir}/staging");
    OracleMap.print(JobClient.runJob(job).getCounters());
  }
}
