import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** Makes the benchmark's files that must come from Hadoop, from standard input to standard output. */
public final class Prepare {
  public static void main(String[] args) throws Exception {
    Configuration.addDefaultResource("hdfs-default.xml");
    JobConf job = new JobConf();
    switch (args[0]) {
      case "defaults":
        job.writeXml(System.out);
        break;
      case "compress":
        CompressionCodec codec = (CompressionCodec) ReflectionUtils.newInstance(job.getClassByName(args[1]), job);
        OutputStream out = codec.createOutputStream(System.out);
        IOUtils.copyBytes(System.in, out, 4096, true);
        break;
      default:
        writeSequenceFile(job, args[1], SequenceFile.CompressionType.valueOf(args[2]));
    }
    System.out.flush();
  }

  private static void writeSequenceFile(JobConf job, String keys, SequenceFile.CompressionType type) throws Exception {
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (SequenceFile.Writer writer =
        SequenceFile.createWriter(
            job,
            SequenceFile.Writer.stream(new FSDataOutputStream(System.out, null)),
            SequenceFile.Writer.keyClass(key(keys, "").getClass()),
            SequenceFile.Writer.valueClass(Text.class),
            SequenceFile.Writer.compression(type, ReflectionUtils.newInstance(SnappyCodec.class, job)))) {
      for (String line; (line = lines.readLine()) != null; ) {
        String[] pair = line.split("\t", 2);
        writer.append(key(keys, pair[0]), new Text(pair[1]));
      }
    }
  }

  private static Writable key(String type, String text) {
    long number = text.hashCode() * 0x9e3779b97f4a7c15L;
    switch (type) {
      case "IntWritable":
        return new IntWritable((int) number);
      case "LongWritable":
        return new LongWritable(number);
      case "VLongWritable":
        return new VLongWritable(number >> 24);
      case "DoubleWritable":
        return new DoubleWritable(number / 1e9);
      case "BytesWritable":
        return new BytesWritable(text.getBytes(StandardCharsets.UTF_8));
      default:
        return new Text(text);
    }
  }
}
