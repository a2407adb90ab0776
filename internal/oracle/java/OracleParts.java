package org.apache.hadoop.mapred;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.util.Enumeration;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapred.OracleOutput.Pair;
import org.apache.hadoop.util.ReflectionUtils;

/** Compares two output folders, file by file. It prints a verdict and a detail. */
public final class OracleParts {
  private OracleParts() {}

  public static void main(String[] argv) throws IOException {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    File java = new File(args.one("java"));
    File ours = new File(args.one("ours"));
    Set<String> names = list(java);
    if (!names.equals(list(ours))) {
      Fields.write(System.out, "different", "Java wrote " + names + ", gochild " + list(ours));
      return;
    }
    String verdict = "identical";
    for (String name : names) {
      File a = new File(java, name);
      File b = new File(ours, name);
      if (FileUtils.contentEquals(a, b)) {
        continue;
      }
      verdict = "the same records";
      try (InputStream x = content(job, a);
          InputStream y = content(job, b)) {
        long at = mismatch(new BufferedInputStream(x), new BufferedInputStream(y));
        if (at >= 0) {
          Fields.write(System.out, "different", name + ", byte " + at + " of its content");
          return;
        }
      }
    }
    Fields.write(System.out, verdict, "");
  }

  /** Leaves out the checksum files that Hadoop keeps beside local files. */
  private static Set<String> list(File dir) throws IOException {
    Set<String> names = new TreeSet<>();
    if (dir.exists()) {
      try (Stream<java.nio.file.Path> all = Files.walk(dir.toPath())) {
        all.filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".crc"))
            .forEach(file -> names.add(dir.toPath().relativize(file).toString()));
      }
    }
    return names;
  }

  private static long mismatch(InputStream a, InputStream b) throws IOException {
    for (long at = 0; ; at++) {
      int c = a.read();
      if (c != b.read()) {
        return at;
      }
      if (c < 0) {
        return -1;
      }
    }
  }

  /** A file's bytes less what may differ between writers: compression and sync marks. */
  private static InputStream content(JobConf job, File file) throws IOException {
    Path path = new Path(file.toURI());
    InputStream in = new BufferedInputStream(Files.newInputStream(file.toPath()));
    CompressionCodec codec = new CompressionCodecFactory(job).getCodec(path);
    if (codec != null) {
      return codec.createInputStream(in);
    }
    in.mark(4);
    if (in.read() == 'S' && in.read() == 'E' && in.read() == 'Q' && in.read() == 6) {
      in.close();
      return records(job, new SequenceFile.Reader(job, SequenceFile.Reader.file(path)));
    }
    in.reset();
    return in;
  }

  private static InputStream records(JobConf job, SequenceFile.Reader reader) throws IOException {
    Writable key = (Writable) ReflectionUtils.newInstance(reader.getKeyClass(), job);
    Writable value = (Writable) ReflectionUtils.newInstance(reader.getValueClass(), job);
    Object codec = reader.isCompressed() ? reader.getCompressionCodec().getClass() : "";
    ByteArrayOutputStream pending = new ByteArrayOutputStream();
    Fields.write(pending, key.getClass(), value.getClass(), reader.getCompressionType(), codec);
    return new SequenceInputStream(
        new Enumeration<InputStream>() {
          public boolean hasMoreElements() {
            return pending.size() > 0;
          }

          public InputStream nextElement() {
            InputStream next = new ByteArrayInputStream(pending.toByteArray());
            pending.reset();
            try {
              if (reader.next(key, value)) {
                Pair pair = new Pair(key, value);
                Fields.write(pending, pair.key, pair.value);
              } else {
                reader.close();
              }
            } catch (IOException e) {
              throw new java.io.UncheckedIOException(e);
            }
            return next;
          }
        });
  }
}
