import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.OracleOutput.Pair;

/** Hadoop's own collector, which also writes what a stable sort of its records would give. */
public final class RecordingBuffer<K, V> extends MapTask.MapOutputBuffer<K, V> {
  private final TreeMap<Integer, List<Pair>> emitted = new TreeMap<>();
  private RawComparator<?> order;
  private String file;

  @Override
  public void init(MapOutputCollector.Context context) throws IOException, ClassNotFoundException {
    JobConf job = context.getJobConf();
    order = job.getOutputKeyComparator();
    file = job.get("test.stable.file");
    // A streaming command must not see this class in its environment.
    job.unset("test.stable.file");
    job.set("mapreduce.job.map.output.collector.class", MapTask.MapOutputBuffer.class.getName());
    super.init(context);
  }

  @Override
  public synchronized void collect(K key, V value, int partition) throws IOException {
    super.collect(key, value, partition);
    emitted.computeIfAbsent(partition, unused -> new ArrayList<>()).add(new Pair(key, value));
  }

  @Override
  public void flush() throws IOException, ClassNotFoundException, InterruptedException {
    super.flush();
    try (OutputStream out = new BufferedOutputStream(new FileOutputStream(file))) {
      for (int partition : emitted.keySet()) {
        List<Pair> pairs = emitted.get(partition);
        pairs.sort((a, b) -> order.compare(a.key, 0, a.key.length, b.key, 0, b.key.length));
        for (Pair pair : pairs) {
          Fields.write(out, partition, pair.key, pair.value);
        }
      }
    }
  }
}
