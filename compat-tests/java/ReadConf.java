import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.mapred.Fields;
import org.apache.hadoop.mapred.JobConf;

/**
 * Loads args[0] as a task does, then follows the commands on stdin, each of three fields: a
 * method, a name and a value. It writes one field for each, "error" if the call throws.
 */
public class ReadConf {
  public static void main(String[] args) throws IOException {
    HdfsConfiguration.init();
    JobConf conf;
    try {
      conf = new JobConf(new Path(args[0]));
      conf.size();
    } catch (RuntimeException | StackOverflowError refused) {
      Fields.write(System.out, "refused");
      return;
    }
    for (byte[] field; (field = Fields.read(System.in)) != null; ) {
      String method = new String(field, "UTF-8");
      String name = new String(Fields.read(System.in), "UTF-8");
      String value = new String(Fields.read(System.in), "UTF-8");
      Fields.write(System.out, orError(() -> call(conf, method, name, value)));
    }
  }

  static Object call(JobConf conf, String method, String name, String value) {
    switch (method) {
      case "set":
        conf.set(name, value);
        return "";
      case "unset":
        conf.unset(name);
        return "";
      case "setDeprecated":
        conf.setDeprecatedProperties();
        return "";
      case "listed":
        for (java.util.Map.Entry<String, String> entry : conf) {
          if (entry.getKey().equals(name)) {
            return entry.getValue();
          }
        }
        return "unset";
      case "get":
        return conf.get(name, "unset");
      case "int":
        return conf.getInt(name, -7);
      case "long":
        return conf.getLong(name, -7);
      case "bytes":
        return conf.getLongBytes(name, -7);
      case "bool":
        return conf.getBoolean(name, true) + " " + conf.getBoolean(name, false);
      case "float":
        return Float.floatToIntBits(conf.getFloat(name, -7));
      case "double":
        return Double.doubleToLongBits(conf.getDouble(name, -7));
      case "strings":
        return list(conf.getStringCollection(name).toArray(new String[0]));
      case "trimmedStrings":
        return list(conf.getTrimmedStrings(name));
      default:
        throw new AssertionError(method);
    }
  }

  static String list(String[] items) {
    return items.length + ":" + String.join("|", items);
  }

  static Object orError(Callable<Object> call) {
    try {
      return call.call();
    } catch (Exception failed) {
      return "error";
    }
  }
}
