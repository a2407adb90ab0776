import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OracleArgs;
import org.apache.hadoop.util.ReflectionUtils;

/** Prints a SequenceFile of the serialized keys and values on standard input. */
public final class WriteSequenceFile {
  public static void main(String[] argv) throws Exception {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    Writable key = (Writable) ReflectionUtils.newInstance(job.getClassByName(args.one("keys")), job);
    Writable value = (Writable) ReflectionUtils.newInstance(job.getClassByName(args.one("values")), job);
    CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(job.getClassByName(args.one("codec")), job);
    int syncEvery = Integer.parseInt(args.one("sync"));
    try (SequenceFile.Writer writer =
        SequenceFile.createWriter(
            job,
            SequenceFile.Writer.stream(new FSDataOutputStream(System.out, null)),
            SequenceFile.Writer.keyClass(key.getClass()),
            SequenceFile.Writer.valueClass(value.getClass()),
            SequenceFile.Writer.compression(SequenceFile.CompressionType.valueOf(args.one("type")), codec))) {
      for (int n = 1; read(key) && read(value); n++) {
        writer.append(key, value);
        if (syncEvery > 0 && n % syncEvery == 0) {
          writer.sync();
        }
      }
    }
  }

  private static boolean read(Writable writable) throws IOException {
    byte[] serialized = Fields.read(System.in);
    if (serialized != null) {
      DataInputBuffer in = new DataInputBuffer();
      in.reset(serialized, serialized.length);
      writable.readFields(in);
    }
    return serialized != null;
  }
}
