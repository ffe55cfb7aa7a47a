import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.MultipleInputs;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.hadoop.util.ToolRunner;

/**
 * The baseline of datajoin: joins two CSV tables on their first columns. Fields may be quoted, but
 * hold no line break. Only the key is parsed; the rest of a row is copied as it is written.
 *
 * <p>With -D csvjoin.left.columns=N it is a left outer join that pads with N empty columns.
 */
public class CsvJoin extends TaggedJoin {
  abstract static class RowMapper extends JoinMapper {
    private final byte[] tag;

    RowMapper(byte[] tag) {
      this.tag = tag;
    }

    @Override
    protected void map(LongWritable offset, Text text, Context context) throws IOException, InterruptedException {
      byte[] line = text.getBytes();
      int end = text.getLength();
      int comma = 0;
      int special = 0; // quotes, and commas between them
      for (boolean quoted = false; comma < end && (quoted || line[comma] != ','); comma++) {
        if (line[comma] == '"' || line[comma] == ',') {
          special++;
          quoted ^= line[comma] == '"' && line[0] == '"';
        }
      }
      int trim = special == 2 && line[0] == '"' ? 1 : 0; // "7" must match 7
      // An empty key matches nothing, though a left join keeps its row.
      if (tag == HELD || comma > 2 * trim) {
        emit(context, tag, line, trim, comma - trim, comma, end);
      }
    }
  }

  public static class FirstMapper extends RowMapper {
    public FirstMapper() {
      super(HELD);
    }
  }

  public static class SecondMapper extends RowMapper {
    public SecondMapper() {
      super(STREAMED);
    }
  }

  public static class RowReducer extends JoinReducer {
    @Override
    protected void setup(Context context) {
      int columns = context.getConfiguration().getInt("csvjoin.left.columns", -1);
      padding = columns < 0 ? null : new Text(",".repeat(columns));
    }

    @Override
    void join(Text key, byte[] first, int start, int end, Text second) {
      row.set(key.getBytes(), 0, key.getLength() - 1);
      row.append(first, start, end - start);
      row.append(second.getBytes(), 0, second.getLength());
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 3) {
      System.err.println("usage: CsvJoin [-D key=value]... FIRST SECOND OUTPUT");
      return 2;
    }
    Job job = newJob(RowReducer.class, args[2]);
    MultipleInputs.addInputPath(job, new Path(args[0]), TextInputFormat.class, FirstMapper.class);
    MultipleInputs.addInputPath(job, new Path(args[1]), TextInputFormat.class, SecondMapper.class);
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new CsvJoin(), args));
  }
}
