import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reducer;
import org.apache.hadoop.mapred.Reporter;

/** Writes each key with the largest of its values. */
public class Largest extends MapReduceBase implements Reducer<Text, IntWritable, Text, IntWritable> {
  @Override
  public void reduce(Text key, Iterator<IntWritable> values, OutputCollector<Text, IntWritable> out, Reporter reporter)
      throws IOException {
    int largest = Integer.MIN_VALUE;
    while (values.hasNext()) {
      largest = Math.max(largest, values.next().get());
    }
    out.collect(key, new IntWritable(largest));
  }
}
