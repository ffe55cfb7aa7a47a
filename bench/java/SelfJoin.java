import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.util.ToolRunner;

/** The baseline of stjoin: "child TAB parent" rows in, "grandchild TAB grandparent" rows out. */
public class SelfJoin extends TaggedJoin {
  private static final byte[] TAB = {'\t'};

  public static class EdgeMapper extends JoinMapper {
    @Override
    protected void map(LongWritable offset, Text text, Context context) throws IOException, InterruptedException {
      byte[] line = text.getBytes();
      int end = text.getLength();
      int tab = 0;
      while (tab < end && line[tab] != '\t') {
        tab++;
      }
      if (tab > 0 && tab + 1 < end) {
        emit(context, HELD, line, 0, tab, tab + 1, end); // parents are the fewer
        emit(context, STREAMED, line, tab + 1, end, 0, tab);
      }
    }
  }

  public static class PairReducer extends JoinReducer {
    @Override
    protected void setup(Context context) throws IOException, InterruptedException {
      if (context.getTaskAttemptID().getTaskID().getId() == 0) {
        context.write(new Text("grandchild\tgrandparent"), NullWritable.get());
      }
    }

    @Override
    void join(Text person, byte[] parents, int start, int end, Text child) {
      row.set(child);
      row.append(TAB, 0, 1);
      row.append(parents, start, end - start);
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("usage: SelfJoin [-D key=value]... INPUT OUTPUT");
      return 2;
    }
    Job job = newJob(PairReducer.class, args[1]);
    job.setMapperClass(EdgeMapper.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new SelfJoin(), args));
  }
}
