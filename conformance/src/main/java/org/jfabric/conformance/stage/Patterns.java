package org.jfabric.conformance.stage;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jfabric.api.MemoryRegion;

/** Bytes that differ by seed and by position, so that a wrong, moved or stale byte shows. */
public final class Patterns {
  /** A prime, so that no piece size lines up with it. */
  private static final int PERIOD = 65_521;

  private static final byte[] TABLE = new byte[2 * PERIOD];

  static {
    new Random(1).nextBytes(TABLE);
    System.arraycopy(TABLE, 0, TABLE, PERIOD, PERIOD);
  }

  private Patterns() {}

  /** Returns sizes around the word, the inject and eager limits, and frames, pieces and rings. */
  public static List<Integer> sizes() {
    List<Integer> sizes = new ArrayList<>(List.of(0, 1, 2, 100_003, 3_000_017));
    for (int edge :
        new int[] {8, 32, 256, 448, 512, 4096, 16_384, 32_704, 32_768, 65_536, 131_072, 1 << 20}) {
      sizes.addAll(List.of(edge - 1, edge, edge + 1));
    }
    Collections.sort(sizes);
    return sizes;
  }

  private static int start(long seed, long position) {
    return (int) Math.floorMod(seed + position, (long) PERIOD);
  }

  /** The pattern of {@code seed + n} is that of {@code seed} from its byte n on. */
  public static void fill(MemoryRegion region, long offset, long length, long seed) {
    for (long done = 0; done < length; done += PERIOD) {
      region.put(offset + done, TABLE, start(seed, done), (int) Math.min(PERIOD, length - done));
    }
  }

  public static void check(MemoryRegion region, long offset, long length, long seed) {
    long wrong = mismatch(region, offset, length, seed);
    assertTrue(
        wrong < 0, () -> "Byte " + wrong + " of " + length + " at offset " + offset + " is wrong");
  }

  /** Returns the first position that differs from the pattern, or -1. */
  public static long mismatch(MemoryRegion region, long offset, long length, long seed) {
    byte[] part = new byte[(int) Math.min(PERIOD, length)];
    for (long done = 0; done < length; done += PERIOD) {
      int count = (int) Math.min(PERIOD, length - done);
      region.get(offset + done, part, 0, count);
      int at = Arrays.mismatch(part, 0, count, TABLE, start(seed, done), start(seed, done) + count);
      if (at >= 0) {
        return done + at;
      }
    }
    return -1;
  }

  public static void fill(ByteBuffer buffer, int offset, int length, long seed) {
    for (int done = 0; done < length; done += PERIOD) {
      buffer.put(offset + done, TABLE, start(seed, done), Math.min(PERIOD, length - done));
    }
  }

  /** Returns a pattern on the heap. */
  public static ByteBuffer of(int length, long seed) {
    ByteBuffer buffer = ByteBuffer.allocate(length);
    fill(buffer, 0, length, seed);
    return buffer;
  }

  /** Checks that each byte is the one that either of two buffers of its size has in its place. */
  public static void checkEachByteIsEither(ByteBuffer found, ByteBuffer one, ByteBuffer other) {
    for (int at = 0; at < found.limit(); ) {
      int run = Math.max(equalRun(found, one, at), equalRun(found, other, at));
      assertTrue(run > 0, "Byte " + at + " of " + found.limit() + " is not what it may be");
      at += run;
    }
  }

  private static int equalRun(ByteBuffer one, ByteBuffer other, int from) {
    int length = one.limit() - from;
    int mismatch = one.slice(from, length).mismatch(other.slice(from, length));
    return mismatch < 0 ? length : mismatch;
  }

  public static int mismatch(ByteBuffer buffer, int offset, int length, long seed) {
    for (int done = 0; done < length; done += PERIOD) {
      int count = Math.min(PERIOD, length - done);
      int at =
          buffer
              .slice(offset + done, count)
              .mismatch(ByteBuffer.wrap(TABLE, start(seed, done), count));
      if (at >= 0) {
        return done + at;
      }
    }
    return -1;
  }
}
