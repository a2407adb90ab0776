import java.io.OutputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OracleArgs;
import org.apache.hadoop.util.ReflectionUtils;

/** Compresses or decompresses standard input with one of Hadoop's codecs. */
public final class RunCodec {
  public static void main(String[] argv) throws Exception {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(job.getClassByName(args.one("codec")), job);
    if (args.one("way").equals("decompress")) {
      IOUtils.copyBytes(codec.createInputStream(System.in), System.out, 4096, true);
      return;
    }
    OutputStream out = codec.createOutputStream(System.out);
    IOUtils.copyBytes(System.in, out, job.getInt("io.file.buffer.size", 4096), true);
  }
}
