package org.jfabric.shm;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/** The writing side of a {@link Ring}. */
final class RingWriter {
  private static final int SHORT_BYTES = 2048;
  private static final int AHEAD_BYTES = 4096;
  private static final byte[] ZEROS = new byte[512];

  private final RingFile file;
  private final ByteBuffer ring;
  private final Doorbell doorbell;
  private final Growth growth;

  /** Where the usable part of the ring ends. */
  private int end = Ring.RECORDS + Ring.FIRST_BYTES;

  private boolean hasGrown;
  private int lap;
  private int tail = Ring.RECORDS;

  /** Records and the mark after them fit up to here, by the reader's last known position. */
  private int roomEnd = end;

  /** From the tail to here, the ring holds only zeros. */
  private int zeroedEnd;

  private int claimed;
  private long recentFrames;
  private boolean refused;
  private boolean unannounced;
  private long answeredSleep;
  private long sleeps;

  RingWriter(RingFile file, Doorbell doorbell, Growth growth) {
    this.file = file;
    this.ring = file.outgoing();
    this.doorbell = doorbell;
    this.growth = growth;
  }

  int maxFrameBytes() {
    return Ring.maxFrameBytes(end - Ring.RECORDS);
  }

  @Nullable ByteBuffer claim(int length) throws IOException {
    int needed = Ring.recordBytes(length) + Ring.MARK_BYTES;
    if (needed > roomEnd - tail) {
      makeRoom(needed);
      refused = needed > roomEnd - tail;
      if (refused) {
        return null;
      }
    }
    claimed = length;
    return ring.position(tail + Ring.MARK_BYTES);
  }

  void commit() {
    int next = tail + Ring.recordBytes(claimed);
    if (next >= zeroedEnd) {
      Ring.LONG.set(ring, next, 0L);
    }
    Ring.LONG.setRelease(ring, tail, (long) claimed);
    tail = next;
    unannounced = true;
    recentFrames++;
    if (next >= zeroedEnd && Ring.recordBytes(claimed) == Ring.ALIGNMENT) {
      prepare(); // In a burst, several of the shortest records then share one wait for their lines.
    }
  }

  /** Returns whether one short frame, and no other, has been sent since the last call. */
  boolean takeLoneFrameSent() {
    boolean sent = recentFrames == 1 && claimed <= SHORT_BYTES;
    recentFrames = 0;
    return sent;
  }

  /** Takes the cache lines that a frame like the last will need, while its answer is on its way. */
  void prepareForLikeFrame() throws IOException {
    int needed = Ring.recordBytes(claimed) + Ring.MARK_BYTES;
    if (needed > roomEnd - tail) {
      makeRoom(needed);
    }
    prepare();
    int last = Math.min(roomEnd, tail + Ring.MARK_BYTES + claimed);
    for (int at = tail; at < last; at += Ring.LINE_BYTES) {
      Ring.LONG.setOpaque(ring, at, 0L);
    }
  }

  /**
   * Zeroes a little ahead of the tail while this side is idle. That takes the lines from the
   * reader's cache, which the next frames would otherwise wait for.
   */
  void prepare() {
    if (claimed <= Link.MIN_FRAME_BYTES && zeroedEnd - tail < AHEAD_BYTES && zeroedEnd < roomEnd) {
      int from = Math.max(zeroedEnd, tail + Ring.MARK_BYTES);
      zeroedEnd = Math.min(roomEnd, from + ZEROS.length);
      ring.put(from, ZEROS, 0, zeroedEnd - from);
    }
  }

  /** Wakes the reader if it sleeps. The fence pairs with the one in the reader's arming. */
  void flush() throws IOException {
    if (unannounced) {
      unannounced = false;
      VarHandle.fullFence();
      long sleep = (long) Ring.LONG.getOpaque(ring, Ring.READER_SLEEP);
      if (sleep != answeredSleep) {
        answeredSleep = sleep;
        doorbell.ring();
      }
    }
  }

  /** Asks for a ring when there is room, if there was none. The engine then claims once more. */
  void arm() {
    if (refused) {
      Ring.LONG.setVolatile(ring, Ring.WRITER_SLEEP, ++sleeps);
    }
  }

  private void makeRoom(int needed) throws IOException {
    long position = (long) Ring.LONG.getVolatile(ring, Ring.READER_POSITION);
    int head = position == 0 ? Ring.RECORDS : (int) position;
    int lapsBehind = lap - (int) (position >> 32);
    if (head < Ring.RECORDS
        || head > end
        || !(lapsBehind == 0 ? head <= tail : lapsBehind == 1 && head > tail)) {
      throw new ProtocolException("it published a position outside its ring");
    }
    boolean isBusy = needed > Ring.FIRST_BYTES / 4 || head - Ring.RECORDS < needed;
    if (isBusy && !hasGrown) {
      grow();
    }
    roomEnd = lapsBehind == 0 ? end : head;
    if (lapsBehind == 0 && needed > end - tail && needed <= head - Ring.RECORDS) {
      Ring.LONG.set(ring, Ring.RECORDS, 0L);
      Ring.LONG.setRelease(ring, tail, Ring.WRAP);
      lap++;
      zeroedEnd = 0;
      tail = Ring.RECORDS;
      roomEnd = head;
      unannounced = true;
    }
  }

  /** Without the memory for it, the ring stays small and only slower. */
  private void grow() {
    int grownEnd = Ring.RECORDS + growth.take(ring.capacity() - Ring.RECORDS);
    hasGrown = true;
    if (grownEnd > end && file.tryBackOutgoing(end, grownEnd)) {
      end = grownEnd;
    }
  }

  void close() {
    if (hasGrown) {
      growth.give();
    }
  }
}
