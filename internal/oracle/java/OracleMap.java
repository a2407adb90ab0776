package org.apache.hadoop.mapred;

import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.lib.input.CombineFileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.CombineFileSplit;
import org.apache.hadoop.mapreduce.split.JobSplit;
import org.apache.hadoop.mapreduce.task.JobContextImpl;

/** Runs Hadoop's MapTask with no cluster, and prints each counter's group, name and value. */
public final class OracleMap {
  private static final String ATTEMPT = "attempt_local_0001_m_000000_0";

  private OracleMap() {}

  public static void main(String[] argv) throws Exception {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    File out = new File(args.one("out"));
    File scratch = new File(out, "_scratch");
    Files.createDirectories(scratch.toPath());
    job.set("mapreduce.cluster.local.dir", scratch.getPath());
    File splitFile = new File(scratch, "job.split");
    try (DataOutputStream data = new DataOutputStream(new FileOutputStream(splitFile))) {
      Writable split = split(job, args.all("range"));
      Text.writeString(data, split.getClass().getName());
      split.write(data);
    }

    MapTask task = newTask(job, splitFile.toURI().toString());
    try {
      task.run(job, umbilical());
      if (job.getNumReduceTasks() > 0) {
        MapOutputFile files = task.getMapOutputFile();
        for (Path file : new Path[] {files.getOutputFile(), files.getOutputIndexFile()}) {
          Files.move(new File(file.toUri().getPath()).toPath(), new File(out, file.getName()).toPath());
        }
      }
    } finally {
      stopReporter(task);
      FileUtil.fullyDelete(scratch);
    }
    print(task.getCounters());
  }

  public static void print(Counters counters) throws IOException {
    for (Counters.Group group : counters) {
      for (Counters.Counter counter : group) {
        Fields.write(System.out, group.getName(), counter.getName(), counter.getValue());
      }
    }
    System.out.flush();
  }

  static MapTask newTask(JobConf job, String splitFile) throws IOException {
    MapTask task =
        new MapTask("job.xml", TaskAttemptID.forName(ATTEMPT), 0, new JobSplit.TaskSplitIndex(splitFile, 0), 1);
    task.localizeConfiguration(job);
    task.setConf(job);
    return task;
  }

  /** Each range is START,LENGTH,PATH. A negative length reaches the end of the file. */
  private static Writable split(JobConf job, List<String> ranges) throws Exception {
    Path[] paths = new Path[ranges.size()];
    long[] starts = new long[paths.length];
    long[] lengths = new long[paths.length];
    for (int i = 0; i < paths.length; i++) {
      String[] range = ranges.get(i).split(",", 3);
      Path path = new Path(range[2]);
      paths[i] = path.getFileSystem(job).makeQualified(path);
      starts[i] = Long.parseLong(range[0]);
      lengths[i] = Long.parseLong(range[1]);
      if (lengths[i] < 0) {
        lengths[i] = path.getFileSystem(job).getFileStatus(path).getLen() - starts[i];
      }
    }
    boolean newApi = job.getUseNewMapper();
    Class<?> format =
        newApi ? new JobContextImpl(job, null).getInputFormatClass() : job.getInputFormat().getClass();
    String[] hosts = {};
    if (CombineFileInputFormat.class.isAssignableFrom(format)) {
      return newApi
          ? new CombineFileSplit(paths, starts, lengths, hosts)
          : new org.apache.hadoop.mapred.lib.CombineFileSplit(job, paths, starts, lengths, hosts);
    }
    if (paths.length != 1) {
      throw new IOException(format.getName() + " reads one file in each split");
    }
    return newApi
        ? new org.apache.hadoop.mapreduce.lib.input.FileSplit(paths[0], starts[0], lengths[0], hosts)
        : new FileSplit(paths[0], starts[0], lengths[0], hosts);
  }

  /** A master that agrees to everything, in the protocol of any Hadoop version. */
  static TaskUmbilicalProtocol umbilical() {
    Class<?>[] protocol = {TaskUmbilicalProtocol.class};
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            protocol[0].getClassLoader(),
            protocol,
            (proxy, method, args) -> {
              Class<?> result = method.getReturnType();
              if (result.getSimpleName().equals("AMFeedback")) {
                Object feedback = result.getConstructor().newInstance();
                result.getMethod("setTaskFound", boolean.class).invoke(feedback, true);
                return feedback;
              }
              return result == boolean.class ? Boolean.TRUE : null;
            });
  }

  /** The reporter of a failed task would run on, and keep the task's buffer alive. */
  private static void stopReporter(Task task) throws ReflectiveOperationException {
    Field done = Task.class.getDeclaredField("taskDone");
    done.setAccessible(true);
    ((AtomicBoolean) done.get(task)).set(true);
  }
}
