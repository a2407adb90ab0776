package org.apache.hadoop.mapred;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Byte strings on a stream, each after its length in four bytes. See fields.go. */
public final class Fields {
  private Fields() {}

  /** Returns the next field, or null at the end of the stream. */
  public static byte[] read(InputStream in) throws IOException {
    DataInputStream data = new DataInputStream(in);
    int length;
    try {
      length = data.readInt();
    } catch (EOFException end) {
      return null;
    }
    byte[] field = new byte[length];
    data.readFully(field);
    return field;
  }

  /** Writes arrays of bytes as they are, and anything else as its string. */
  public static void write(OutputStream out, Object... fields) throws IOException {
    DataOutputStream data = new DataOutputStream(out);
    for (Object field : fields) {
      byte[] bytes =
          field instanceof byte[] ? (byte[]) field : field.toString().getBytes(StandardCharsets.UTF_8);
      data.writeInt(bytes.length);
      data.write(bytes);
    }
  }
}
