package org.jfabric.benchmarks.pair;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;

/**
 * One measurement, which is run twice and timed the second time. Its answer is in nanoseconds.
 *
 * @param span the bytes through which the buffers cycle; 0 for one reused buffer each way
 */
public record Order(Work work, int size, long count, int span) {
  /** What the two sides do with tagged messages. */
  public enum Work {
    /** Ping-pong: the mean of half a round trip. */
    LAT,
    /** The same: the 99.9th percentile. */
    TAIL,
    /** Windows of 64, each answered by one byte: the time for a message. */
    STREAM
  }

  static Order parse(String line) {
    List<String> words = Splitter.on(' ').splitToList(line);
    return new Order(
        Work.valueOf(words.get(0).toUpperCase(Locale.ROOT)),
        Integer.parseInt(words.get(1)),
        Long.parseLong(words.get(2)),
        Integer.parseInt(words.get(3)));
  }

  @Override
  public String toString() {
    return work.name().toLowerCase(Locale.ROOT) + " " + size + " " + count + " " + span;
  }
}
