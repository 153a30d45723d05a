package org.jfabric.engine.message;

import com.google.common.math.IntMath;
import org.jfabric.engine.collect.Heap;

/** Arrays for the payloads of unexpected messages, reused by size. */
final class PayloadArrays {
  /** A message keeps an array up to this size; longer ones are shared. */
  private static final int OWN_BYTES = 64;

  /** From here on G1 may give an array whole regions, so its header must not spill into another. */
  private static final int HUMONGOUS_BYTES = 512 * 1024;

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final long MOST_SPARE_BYTES = 8 << 20;

  /** A stack for each size. */
  private final byte[][][] spare = new byte[Integer.SIZE][0][];

  private final int[] spareCounts = new int[Integer.SIZE];
  private long spareBytes;

  /** Gives a message an array that holds its payload, unless it has one. */
  void equip(Message message) {
    if (message.payload().length < message.length()) {
      int size = sizeFor((int) message.length());
      int kind = kindOf(size);
      if (spareCounts[kind] == 0) {
        message.setPayload(Heap.resize(Message.NO_PAYLOAD, size));
      } else {
        message.setPayload(spare[kind][--spareCounts[kind]]);
        spare[kind][spareCounts[kind]] = Message.NO_PAYLOAD;
        spareBytes -= size;
      }
    }
  }

  void takeBack(Message message) {
    byte[] array = message.payload();
    if (array.length > OWN_BYTES) {
      message.setPayload(Message.NO_PAYLOAD);
      if (spareBytes + array.length <= MOST_SPARE_BYTES && array.length == sizeFor(array.length)) {
        int kind = kindOf(array.length);
        if (spareCounts[kind] == spare[kind].length) {
          spare[kind] = Heap.resize(spare[kind], 2 * spareCounts[kind] + 1);
        }
        spare[kind][spareCounts[kind]++] = array;
        spareBytes += array.length;
      }
    }
  }

  private static int sizeFor(int bytes) {
    int size = IntMath.ceilingPowerOfTwo(Math.max(bytes, Long.BYTES));
    return size < HUMONGOUS_BYTES
        ? size
        : IntMath.ceilingPowerOfTwo(bytes + ARRAY_HEADER_BYTES) - ARRAY_HEADER_BYTES;
  }

  private static int kindOf(int size) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
  }
}
