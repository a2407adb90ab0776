package org.apache.hadoop.mapred;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** A map output, read with Hadoop's own classes. As a program, it prints partition, key and value. */
public final class OracleOutput {
  /** A serialized key and value. */
  public static final class Pair {
    public final byte[] key;
    public final byte[] value;

    Pair(byte[] key, byte[] value) {
      this.key = key;
      this.value = value;
    }

    public Pair(Object key, Object value) throws IOException {
      this(serialize(key), serialize(value));
    }

    private static byte[] serialize(Object writable) throws IOException {
      DataOutputBuffer out = new DataOutputBuffer();
      ((Writable) writable).write(out);
      return Arrays.copyOf(out.getData(), out.getLength());
    }

    boolean same(Pair other) {
      return Arrays.equals(key, other.key) && Arrays.equals(value, other.value);
    }
  }

  /** Yields pairs, and then null. */
  interface Pairs {
    Pair next() throws IOException;
  }

  final File file;
  final SpillRecord index;
  private final JobConf job;
  private final FileSystem files;
  private final CompressionCodec codec;

  OracleOutput(JobConf job, String dir) throws IOException {
    this.job = job;
    file = new File(dir, "file.out");
    files = FileSystem.getLocal(job).getRaw();
    index = new SpillRecord(new Path(new File(dir, "file.out.index").toURI()), job, null);
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    long end = 0;
    for (int i = 0; i < index.size(); i++) {
      IndexRecord entry = index.getIndex(i);
      require(entry.startOffset == end, "partition " + i + " does not start where the last one ends");
      end += entry.partLength;
    }
    require(end == file.length(), "its length is not the one in its index");
  }

  public static void main(String[] argv) throws IOException {
    OracleArgs args = new OracleArgs(argv);
    OracleOutput output = new OracleOutput(args.job(), args.one("dir"));
    for (int i = 0; i < output.index.size(); i++) {
      Pairs pairs = output.read(i);
      for (Pair pair; (pair = pairs.next()) != null; ) {
        Fields.write(System.out, i, pair.key, pair.value);
      }
    }
  }

  /** Reads a partition, and at its end checks what a reducer's fetch relies on. */
  Pairs read(int partition) throws IOException {
    IndexRecord entry = index.getIndex(partition);
    int padding = CryptoUtils.cryptoPadding(job);
    FSDataInputStream in = files.open(new Path(file.toURI()));
    in.seek(entry.startOffset);
    IFile.Reader<Object, Object> reader =
        new IFile.Reader<>(job, CryptoUtils.wrapIfNecessary(job, in), entry.partLength - padding, codec, null);
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    return () -> {
      if (reader.nextRawKey(key)) {
        reader.nextRawValue(value);
        return new Pair(bytes(key), bytes(value));
      }
      require(reader.in.read() < 0, "partition " + partition + " goes on after its end marker");
      require(reader.bytesRead + padding == entry.rawLength, "partition " + partition + " has a wrong raw length");
      reader.close();
      return null;
    };
  }

  /** Passes a whole partition through the job's combiner, which evens out earlier batches. */
  Pairs readCombined(int partition) throws Exception {
    MapTask task = OracleMap.newTask(job, "");
    Task.TaskReporter reporter = task.new TaskReporter(new Progress(), OracleMap.umbilical());
    Task.CombinerRunner<Object, Object> combiner =
        Task.CombinerRunner.create(job, task.getTaskID(), new Counters.Counter(), reporter, null);
    List<Pair> combined = Collections.synchronizedList(new ArrayList<>());
    combiner.combine(iterate(read(partition)), (key, value) -> combined.add(new Pair(key, value)));
    Iterator<Pair> each = combined.iterator();
    return () -> each.hasNext() ? each.next() : null;
  }

  private static RawKeyValueIterator iterate(Pairs pairs) {
    return new RawKeyValueIterator() {
      private final DataInputBuffer key = new DataInputBuffer();
      private final DataInputBuffer value = new DataInputBuffer();
      private boolean ended;

      public boolean next() throws IOException {
        Pair pair = ended ? null : pairs.next();
        ended = pair == null;
        if (!ended) {
          key.reset(pair.key, pair.key.length);
          value.reset(pair.value, pair.value.length);
        }
        return !ended;
      }

      public DataInputBuffer getKey() {
        return key;
      }

      public DataInputBuffer getValue() {
        return value;
      }

      public Progress getProgress() {
        return new Progress();
      }

      public void close() {}
    };
  }

  private static byte[] bytes(DataInputBuffer buffer) {
    return Arrays.copyOfRange(buffer.getData(), buffer.getPosition(), buffer.getLength());
  }

  private void require(boolean holds, String fault) throws IOException {
    if (!holds) {
      throw new IOException(file + ": " + fault);
    }
  }
}
