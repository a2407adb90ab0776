package org.apache.hadoop.mapred;

import java.io.IOException;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.OracleOutput.Pair;
import org.apache.hadoop.mapred.OracleOutput.Pairs;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** Compares two map outputs under the job's own comparator. It prints a verdict and a detail. */
public final class OracleCompare {
  private static final int SHOWN_CHARS = 100;

  private final JobConf job;
  private final RawComparator<?> comparator;
  private final MessageDigest digest = MessageDigest.getInstance("SHA-256");
  private boolean reordered;

  private OracleCompare(JobConf job) throws Exception {
    this.job = job;
    comparator = job.getOutputKeyComparator();
  }

  public static void main(String[] argv) throws Exception {
    OracleArgs args = new OracleArgs(argv);
    JobConf job = args.job();
    OracleOutput java = new OracleOutput(job, args.one("java"));
    OracleOutput ours = new OracleOutput(job, args.one("ours"));
    if (sameBytes(java, ours)) {
      Fields.write(System.out, "identical", "");
      return;
    }
    String difference = new OracleCompare(job).difference(java, ours, Boolean.parseBoolean(args.one("combine")));
    Fields.write(System.out, difference.isEmpty() ? "the same records" : "different", difference);
  }

  private static boolean sameBytes(OracleOutput a, OracleOutput b) throws IOException {
    boolean same = a.index.size() == b.index.size() && FileUtils.contentEquals(a.file, b.file);
    for (int i = 0; same && i < a.index.size(); i++) {
      IndexRecord x = a.index.getIndex(i);
      IndexRecord y = b.index.getIndex(i);
      same = x.partLength == y.partLength && x.rawLength == y.rawLength;
    }
    return same;
  }

  private String difference(OracleOutput java, OracleOutput ours, boolean combine) throws Exception {
    if (java.index.size() != ours.index.size()) {
      return "Java has " + java.index.size() + " partitions, gochild " + ours.index.size();
    }
    for (int i = 0; i < java.index.size(); i++) {
      String found =
          combine ? difference(java.readCombined(i), ours.readCombined(i)) : difference(java.read(i), ours.read(i));
      if (!found.isEmpty()) {
        return "partition " + i + (combine ? " after combining, " : ", ") + found;
      }
    }
    boolean bytesMayDiffer =
        reordered || combine || job.getCompressMapOutput() || CryptoUtils.isEncryptedSpillEnabled(job);
    return bytesMayDiffer ? "" : "the same records are written as other bytes";
  }

  /** Records that differ in place must cancel out before their run of equal keys ends. */
  private String difference(Pairs java, Pairs ours) throws IOException {
    BigInteger balance = BigInteger.ZERO;
    Pair openJava = null;
    Pair openOurs = null;
    long openAt = 0;
    for (long n = 0; ; n++) {
      Pair a = java.next();
      Pair b = ours.next();
      if (balance.signum() != 0 && !(tie(a, openJava) && tie(b, openJava))) {
        return describe(openAt, openJava, openOurs);
      }
      if (a == null && b == null) {
        return "";
      }
      if (a != null && b != null && a.same(b)) {
        continue;
      }
      if (!tie(a, b)) {
        return describe(n, a, b);
      }
      if (balance.signum() == 0) {
        openAt = n;
        openJava = a;
        openOurs = b;
      }
      reordered = true;
      balance = balance.add(hash(a)).subtract(hash(b));
    }
  }

  private boolean tie(Pair a, Pair b) {
    return a != null
        && b != null
        && (Arrays.equals(a.key, b.key) || comparator.compare(a.key, 0, a.key.length, b.key, 0, b.key.length) == 0);
  }

  private BigInteger hash(Pair pair) {
    digest.update(pair.key);
    return new BigInteger(digest.digest(pair.value));
  }

  private String describe(long n, Pair java, Pair ours) throws IOException {
    return "record " + n + ": Java has " + show(java) + ", gochild " + show(ours);
  }

  private String show(Pair pair) throws IOException {
    if (pair == null) {
      return "no more records";
    }
    return "(" + show(job.getMapOutputKeyClass(), pair.key) + ", " + show(job.getMapOutputValueClass(), pair.value) + ")";
  }

  private String show(Class<?> type, byte[] serialized) throws IOException {
    Writable writable = (Writable) ReflectionUtils.newInstance(type, job);
    DataInputBuffer in = new DataInputBuffer();
    in.reset(serialized, serialized.length);
    writable.readFields(in);
    String text = writable.toString();
    return '"' + (text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text) + '"';
  }
}
