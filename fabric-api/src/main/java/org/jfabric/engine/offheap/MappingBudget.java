package org.jfabric.engine.offheap;

import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.FileReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * Keeps the process under Linux's limit on mappings, at which the JVM dies when it next grows its
 * heap or starts a thread. Any thread may call it.
 */
final class MappingBudget {
  private static final int DEFAULT_LIMIT = 65_530;

  /** Counting reads a line for each mapping, so it gets at most this share of the time. */
  private static final int TIME_SHARE = 100;

  private static final long LEAST_PAUSE_NANOS = 100_000_000;

  private static long limit = DEFAULT_LIMIT;

  /** The mappings that the JVM does not count as buffers: its heap, stacks, code and malloc's. */
  private static long uncounted;

  private static long countAgainAt = System.nanoTime();

  private MappingBudget() {}

  static void checkRoomForFile() throws Shortage {
    checkRoom(8);
  }

  /** Memory may go further, so that a program with all the files that fit can still link. */
  static void checkRoomForMemory() throws Shortage {
    checkRoom(16);
  }

  private static synchronized void checkRoom(int sparedShare) throws Shortage {
    if (System.nanoTime() - countAgainAt >= 0) {
      count();
    }
    long mappings = uncounted + BufferPools.MAPPED.getCount();
    if (mappings >= limit - limit / sparedShare) {
      throw new Shortage(
          "the process has "
              + mappings
              + " mappings, and the JVM dies at "
              + limit
              + ". Close regions or shm links, or raise that limit with sysctl vm.max_map_count");
    }
  }

  /** It uses streams, because an interrupt would close a channel. */
  private static void count() {
    long start = System.nanoTime();
    try (BufferedReader setting =
            new BufferedReader(
                new FileReader("/proc/sys/vm/max_map_count", StandardCharsets.US_ASCII));
        InputStream maps = new FileInputStream("/proc/self/maps")) {
      limit = Long.parseLong(setting.readLine());
      long buffers = BufferPools.MAPPED.getCount();
      uncounted = Math.max(0, lines(maps) - Math.max(buffers, BufferPools.MAPPED.getCount()));
    } catch (IOException e) {
      // This is not Linux, or no descriptor is free. The last figures stand.
    }
    long end = System.nanoTime();
    countAgainAt = end + Math.max(LEAST_PAUSE_NANOS, TIME_SHARE * (end - start));
  }

  private static long lines(InputStream text) throws IOException {
    byte[] bytes = new byte[8192];
    long lines = 0;
    for (int length = text.read(bytes); length >= 0; length = text.read(bytes)) {
      for (int i = 0; i < length; i++) {
        lines += bytes[i] == '\n' ? 1 : 0;
      }
    }
    return lines;
  }
}
