import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.contrib.utils.join.DataJoinMapperBase;
import org.apache.hadoop.contrib.utils.join.DataJoinReducerBase;
import org.apache.hadoop.contrib.utils.join.TaggedMapOutput;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * An inner join of two comma-separated sources on their first columns, through the four hooks of
 * Hadoop's DataJoin library. It is a reference for rows, not for speed. It writes "key TAB row" and
 * knows no quoting. The library hangs on a key with more than 100 rows.
 */
public class ClassicDataJoin extends Configured implements Tool {
  public static class TaggedLine extends TaggedMapOutput {
    private final Text line = new Text();

    public TaggedLine() {}

    TaggedLine(Text tag, String text) {
      setTag(tag);
      line.set(text);
    }

    @Override
    public Writable getData() {
      return line;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      tag.write(out);
      line.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      tag.readFields(in);
      line.readFields(in);
    }
  }

  public static class LineMapper extends DataJoinMapperBase {
    /** Tuples come in tag order, so tags follow the arguments and not the files' names. */
    @Override
    protected Text generateInputTag(String file) {
      String first = FileInputFormat.getInputPaths(job)[0].toUri().getPath();
      String path = new Path(file).toUri().getPath();
      return new Text(path.equals(first) || path.startsWith(first + "/") ? "1" : "2");
    }

    @Override
    protected TaggedMapOutput generateTaggedMapOutput(Object line) {
      return new TaggedLine(inputTag, line.toString());
    }

    @Override
    protected Text generateGroupKey(TaggedMapOutput record) {
      String key = record.getData().toString().split(",", 2)[0];
      return key.isEmpty() ? null : new Text(key);
    }
  }

  public static class InnerReducer extends DataJoinReducerBase {
    @Override
    protected TaggedMapOutput combine(Object[] tags, Object[] records) {
      if (tags.length < 2) {
        return null;
      }
      String first = ((TaggedLine) records[0]).getData().toString();
      String second = ((TaggedLine) records[1]).getData().toString();
      int comma = second.indexOf(',');
      return new TaggedLine((Text) tags[0], comma < 0 ? first : first + second.substring(comma));
    }
  }

  @Override
  public int run(String[] args) throws IOException {
    if (args.length != 3) {
      System.err.println("usage: ClassicDataJoin [-D key=value]... FIRST SECOND OUTPUT");
      return 2;
    }
    JobConf job = new JobConf(getConf(), ClassicDataJoin.class);
    job.setJobName("ClassicDataJoin");
    FileInputFormat.setInputPaths(job, new Path(args[0]), new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    job.setMapperClass(LineMapper.class);
    job.setReducerClass(InnerReducer.class);
    job.setMapOutputValueClass(TaggedLine.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    JobClient.runJob(job);
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new ClassicDataJoin(), args));
  }
}
