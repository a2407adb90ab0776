import io.airlift.compress.zstd.ZstdInputStream;
import io.airlift.compress.zstd.ZstdOutputStream;
import org.apache.hadoop.io.IOUtils;

/** Compresses or decompresses standard input with aircompressor, since Hadoop's zstd needs libhadoop. */
public final class RunZstd {
  public static void main(String[] args) throws Exception {
    if (args[0].equals("decompress")) {
      IOUtils.copyBytes(new ZstdInputStream(System.in), System.out, 4096, true);
    } else {
      IOUtils.copyBytes(System.in, new ZstdOutputStream(System.out), 4096, true);
    }
  }
}
