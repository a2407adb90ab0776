package org.apache.hadoop.mapred;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.apache.hadoop.io.compress.CodecPool;

/**
 * Runs main classes one after another, as if each were a process.
 *
 * <p>A request is a class, its standard input, a count and that many arguments. The reply is the
 * standard output, the standard error, and what was thrown or nothing.
 */
public final class OracleServer {
  private OracleServer() {}

  public static void main(String[] unused) throws Exception {
    InputStream requests = System.in;
    OutputStream replies = new BufferedOutputStream(System.out);
    for (byte[] name; (name = Fields.read(requests)) != null; ) {
      System.setIn(new ByteArrayInputStream(Fields.read(requests)));
      String[] args = new String[Integer.parseInt(text(Fields.read(requests)))];
      for (int i = 0; i < args.length; i++) {
        args[i] = text(Fields.read(requests));
      }
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      ByteArrayOutputStream err = new ByteArrayOutputStream();
      System.setOut(new PrintStream(out, true, "UTF-8"));
      System.setErr(new PrintStream(err, true, "UTF-8"));
      String thrown = run(text(name), args);
      Fields.write(replies, out.toByteArray(), err.toByteArray(), thrown);
      replies.flush();
      emptyCodecPool();
    }
    Runtime.getRuntime().halt(0); // a failed task can leave threads behind
  }

  private static String run(String name, String[] args) throws ReflectiveOperationException {
    try {
      Class.forName(name).getMethod("main", String[].class).invoke(null, (Object) args);
      return "";
    } catch (InvocationTargetException wrapped) {
      Throwable thrown = wrapped.getCause();
      thrown.printStackTrace();
      StringBuilder causes = new StringBuilder(thrown.toString());
      while ((thrown = thrown.getCause()) != null) {
        causes.append(": ").append(thrown);
      }
      return causes.toString();
    }
  }

  /** A pooled codec keeps the buffer sizes of the job that made it. */
  private static void emptyCodecPool() throws ReflectiveOperationException {
    for (String name : new String[] {"compressorPool", "decompressorPool"}) {
      Field pool = CodecPool.class.getDeclaredField(name);
      pool.setAccessible(true);
      ((Map<?, ?>) pool.get(null)).clear();
    }
  }

  private static String text(byte[] field) {
    return new String(field, StandardCharsets.UTF_8);
  }
}
