package org.jfabric.shm;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The layout of one direction's ring, which has one writer and one reader. Each word has one writer
 * at a time, so nothing needs a compare-and-set, which on a truncated file would kill the JVM.
 *
 * <pre>
 * 0                 128              256              4096
 * | reader position | reader's sleep | writer's sleep | records ...
 *
 * record:  0      8
 *          | mark | frame, padded so that the record is a multiple of 128 bytes
 * </pre>
 *
 * The mark is the frame's length, 0 while there is none, or {@link #WRAP}. It shares a cache line
 * with a short frame, so one miss brings both. The writer zeroes the next mark before it sets this
 * one. It alone decides where to wrap, so a ring grows without the reader's help. The reader may
 * overwrite a record until it publishes a position past it.
 *
 * <p>A position is a lap in the high half and an offset in the low one. A side that goes to sleep
 * counts up its sleep word; the other rings the doorbell once for each count that it sees.
 */
final class Ring {
  static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  static final int PAGE_BYTES = 4096;
  static final int READER_POSITION = 0;
  static final int READER_SLEEP = 128;
  static final int WRITER_SLEEP = 256;
  static final int RECORDS = PAGE_BYTES;
  static final int MARK_BYTES = 8;
  static final long WRAP = -1;

  static final int LINE_BYTES = 64;

  /** Processors fetch lines in pairs, and reading one record must not fetch the next. */
  static final int ALIGNMENT = 2 * LINE_BYTES;

  static final int FIRST_BYTES = 64 * 1024;
  static final int MAX_BYTES = 256 << 20;

  /**
   * The reader publishes its position after this much, not counting a record that it still holds.
   * Well under a quarter of the first size, so an empty ring has room for the longest frame.
   */
  static final int PUBLISH_BYTES = 8 * 1024;

  private static final int PIECE_BYTES = 128 * 1024;

  /** Lets a frame carry a payload of a round size after its header. */
  private static final int HEADER_ROOM = 64;

  private Ring() {}

  static int maxFrameBytes(int ringBytes) {
    return Math.min(ringBytes / 4, PIECE_BYTES) + HEADER_ROOM;
  }

  static int recordBytes(int frameBytes) {
    return (MARK_BYTES + frameBytes + ALIGNMENT - 1) & -ALIGNMENT;
  }

  static long position(int lap, int offset) {
    return (long) lap << 32 | offset;
  }
}
