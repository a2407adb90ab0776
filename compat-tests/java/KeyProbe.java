import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OracleArgs;
import org.apache.hadoop.mapreduce.Partitioner;
import org.apache.hadoop.mapreduce.lib.partition.HashPartitioner;
import org.apache.hadoop.util.ReflectionUtils;

/** Answers the question ask= about the serialized keys on standard input. */
public final class KeyProbe {
  private final OutputStream out = new BufferedOutputStream(System.out);
  private final List<byte[]> keys = new ArrayList<>();
  private final JobConf job = new JobConf(false);

  public static void main(String[] argv) throws IOException {
    new KeyProbe().run(new OracleArgs(argv));
  }

  private void run(OracleArgs args) throws IOException {
    // The defaults take longer to load than most questions take to answer.
    for (String setting : args.all("set")) {
      String[] pair = setting.split("=", 2);
      job.set(pair[0], pair[1]);
    }
    for (byte[] key; (key = Fields.read(System.in)) != null; ) {
      keys.add(key);
    }
    switch (args.one("ask")) {
      case "describe":
        describe();
        break;
      case "compare":
        compare();
        break;
      case "partition":
        partition();
        break;
      default:
        find(Pattern.compile(args.one("pattern")), Integer.parseInt(args.one("group")));
    }
    out.flush();
  }

  private List<Writable> objects() throws IOException {
    Class<? extends Writable> keyClass = job.getMapOutputKeyClass().asSubclass(Writable.class);
    DataInputBuffer in = new DataInputBuffer();
    List<Writable> objects = new ArrayList<>();
    for (byte[] key : keys) {
      Writable object = ReflectionUtils.newInstance(keyClass, null);
      in.reset(key, key.length);
      object.readFields(in);
      objects.add(object);
    }
    return objects;
  }

  private void describe() throws IOException {
    for (Writable key : objects()) {
      Fields.write(out, key.hashCode() + " " + key);
    }
  }

  /** Writes two tables of signs: for the keys' bytes, and for their objects. */
  @SuppressWarnings("unchecked")
  private void compare() throws IOException {
    RawComparator<Object> comparator = job.getOutputKeyComparator();
    List<Writable> objects = objects();
    int n = keys.size();
    byte[] ofBytes = new byte[n * n];
    byte[] ofObjects = new byte[n * n];
    for (int i = 0; i < n * n; i++) {
      byte[] a = keys.get(i / n);
      byte[] b = Arrays.copyOf(keys.get(i % n), keys.get(i % n).length + 2);
      // Java may look just past a key, as it can in the sort buffer.
      ofBytes[i] = (byte) Integer.signum(
          comparator.compare(Arrays.copyOf(a, a.length + 2), 0, a.length, b, 0, b.length - 2));
      ofObjects[i] = (byte) Integer.signum(comparator.compare(objects.get(i / n), objects.get(i % n)));
    }
    Fields.write(out, ofBytes, ofObjects);
  }

  @SuppressWarnings("unchecked")
  private void partition() throws IOException {
    Partitioner<Object, Object> partitioner = (Partitioner<Object, Object>)
        ReflectionUtils.newInstance(job.getClass("mapreduce.job.partitioner.class", HashPartitioner.class), job);
    for (Writable key : objects()) {
      int partition;
      try {
        partition = partitioner.getPartition(key, null, job.getNumReduceTasks());
      } catch (ArithmeticException | ArrayIndexOutOfBoundsException fails) {
        partition = -1;
      }
      Fields.write(out, partition);
    }
  }

  private void find(Pattern pattern, int group) throws IOException {
    for (byte[] text : keys) {
      StringBuilder found = new StringBuilder();
      for (Matcher matcher = pattern.matcher(new Text(text).toString()); matcher.find(); ) {
        found.append('<').append(matcher.group(group)).append('>');
      }
      Fields.write(out, found.toString().getBytes(StandardCharsets.UTF_8));
    }
  }
}
