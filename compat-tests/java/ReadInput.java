import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OracleArgs;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.split.JobSplitWriter;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Runs an input format of either API. For each range=START,LENGTH of path= it prints the serialized
 * records and the bytes read, or the exception and -1. Given submit=DIR instead, it writes the job's
 * splits there and prints each as a task does.
 */
public final class ReadInput {
  public static void main(String[] argv) throws Exception {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    // As in a task, the file system takes its buffer size from this job.
    job.setBoolean("fs.file.impl.disable.cache", true);
    Object format = ReflectionUtils.newInstance(job.getClassByName(args.one("format")), job);
    if (!args.all("submit").isEmpty()) {
      submit(job, format, new Path(args.one("submit")));
      return;
    }
    Path path = new Path("file:" + args.one("path"));
    for (String range : args.all("range")) {
      String[] numbers = range.split(",");
      FileSplit split = new FileSplit(path, Long.parseLong(numbers[0]), Long.parseLong(numbers[1]), new String[0]);
      ByteArrayOutputStream records = new ByteArrayOutputStream();
      long before = bytesRead();
      try {
        if (format instanceof org.apache.hadoop.mapred.InputFormat) {
          readOld(job, format, split, new DataOutputStream(records));
        } else {
          readNew(job, format, split, new DataOutputStream(records));
        }
        Fields.write(System.out, records.toByteArray(), bytesRead() - before);
      } catch (IOException e) {
        Fields.write(System.out, e, -1);
      }
    }
  }

  @SuppressWarnings("deprecation")
  private static long bytesRead() {
    long sum = 0;
    for (FileSystem.Statistics statistics : FileSystem.getAllStatistics()) {
      sum += statistics.getThreadStatistics().getBytesRead();
    }
    return sum;
  }

  @SuppressWarnings("unchecked")
  private static void readOld(JobConf job, Object format, FileSplit split, DataOutputStream out) throws IOException {
    try (org.apache.hadoop.mapred.RecordReader<Writable, Writable> in =
        ((org.apache.hadoop.mapred.InputFormat<Writable, Writable>) format)
            .getRecordReader(new org.apache.hadoop.mapred.FileSplit(split), job, Reporter.NULL)) {
      Writable key = in.createKey();
      Writable value = in.createValue();
      while (in.next(key, value)) {
        key.write(out);
        value.write(out);
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static void readNew(JobConf job, Object format, FileSplit split, DataOutputStream out) throws Exception {
    TaskAttemptContext context = new TaskAttemptContextImpl(job, new TaskAttemptID());
    try (RecordReader<Writable, Writable> in = ((InputFormat<Writable, Writable>) format).createRecordReader(split, context)) {
      in.initialize(split, context);
      while (in.nextKeyValue()) {
        in.getCurrentKey().write(out);
        in.getCurrentValue().write(out);
      }
    }
  }

  private static void submit(JobConf job, Object format, Path dir) throws Exception {
    List<InputSplit> splits = new ArrayList<>();
    if (format instanceof org.apache.hadoop.mapred.InputFormat) {
      org.apache.hadoop.mapred.InputSplit[] old =
          ((org.apache.hadoop.mapred.InputFormat<?, ?>) format).getSplits(job, job.getNumMapTasks());
      JobSplitWriter.createSplitFiles(dir, job, dir.getFileSystem(job), old);
      Arrays.stream(old).forEach(split -> splits.add((InputSplit) split));
    } else {
      splits.addAll(((InputFormat<?, ?>) format).getSplits(Job.getInstance(job)));
      JobSplitWriter.createSplitFiles(dir, job, dir.getFileSystem(job), splits);
    }
    for (InputSplit split : splits) {
      // A task's copy of a split has no locations.
      Fields.write(System.out, split.toString().replaceFirst(" Locations:.*", ""));
    }
  }
}
