package org.jfabric.cli;

import org.HdrHistogram.Histogram;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;

/** Round trips in which every message has its own bytes, and the receiver checks all of them. */
final class CheckedPingPong {
  private static final int STEP = 1024;

  private CheckedPingPong() {}

  /** Returns the round trips' times in nanoseconds. Filling and checking lie outside them. */
  static Histogram ask(
      Conversation talk, Buffers buffers, long size, long count, Progress progress) {
    Histogram times = new Histogram(3);
    for (long trip = 0; trip < count; trip++) {
      times.recordValue(roundTrip(talk, buffers, size, trip));
      if (trip % STEP == STEP - 1 || size > STEP) {
        progress.advance(size > STEP ? 1 : STEP);
      }
    }
    return times;
  }

  private static long roundTrip(Conversation talk, Buffers buffers, long size, long trip) {
    fill(buffers.out(), size, 2 * trip);
    talk.receive(buffers.in(), size);
    long start = System.nanoTime();
    talk.send(buffers.out(), size);
    long length = talk.drainReceiving();
    long nanos = System.nanoTime() - start;
    verify(buffers.in(), length, size, 2 * trip + 1);
    return nanos;
  }

  static void answer(Conversation talk, Buffers buffers, long size, long count) {
    for (long trip = 0; trip < count; trip++) {
      answerOne(talk, buffers, size, trip);
    }
  }

  private static void answerOne(Conversation talk, Buffers buffers, long size, long trip) {
    talk.receive(buffers.in(), size);
    fill(buffers.out(), size, 2 * trip + 1);
    long length = talk.drainReceiving();
    talk.send(buffers.out(), size);
    talk.drain();
    verify(buffers.in(), length, size, 2 * trip);
  }

  static void fill(MemoryRegion region, long size, long message) {
    long at = 0;
    for (; at + Long.BYTES <= size; at += Long.BYTES) {
      region.putLong(at, pattern(message, at));
    }
    for (; at < size; at++) {
      region.putByte(at, (byte) pattern(message, at));
    }
  }

  static void verify(MemoryRegion region, long length, long size, long message) {
    boolean intact = length == size;
    long at = 0;
    for (; at + Long.BYTES <= size; at += Long.BYTES) {
      intact &= region.getLong(at) == pattern(message, at);
    }
    for (; at < size; at++) {
      intact &= region.getByte(at) == (byte) pattern(message, at);
    }
    if (!intact) {
      throw new FabricException(
          "Round trip "
              + message / 2
              + " brought the wrong bytes. Run 'jfabric conformance' on this provider to find the"
              + " fault.");
    }
  }

  private static long pattern(long message, long offset) {
    long mixed = (message + 1) * 0x9E3779B97F4A7C15L + offset * 0xD6E8FEB86659FD93L;
    return mixed ^ mixed >>> 32;
  }
}
