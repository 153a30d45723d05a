package org.jfabric.engine.message;

import org.jspecify.annotations.Nullable;

/**
 * Arrays that may not fit the heap. A failed attempt costs a full collection, so after one, none of
 * that size is made for a while. Any thread may call it.
 */
final class HeapArrays {
  private static final long FIRST_PAUSE_NANOS = 20_000_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;

  private volatile int failedBytes = Integer.MAX_VALUE;
  private volatile long retryAt;
  private volatile long pauseNanos = FIRST_PAUSE_NANOS;

  boolean isWorthTrying(long bytes) {
    return bytes < failedBytes || System.nanoTime() - retryAt >= 0;
  }

  byte @Nullable [] tryAllocate(int bytes) {
    if (!isWorthTrying(bytes)) {
      return null;
    }
    try {
      byte[] array = new byte[bytes];
      if (bytes >= failedBytes) {
        failedBytes = Integer.MAX_VALUE;
        pauseNanos = FIRST_PAUSE_NANOS;
      }
      return array;
    } catch (OutOfMemoryError e) {
      retryAt = System.nanoTime() + pauseNanos;
      pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
      failedBytes = bytes;
      return null;
    }
  }
}
