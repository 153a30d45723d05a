package org.jfabric.engine.message;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** Arrays for the payloads of unexpected messages, reused by size. */
final class PayloadArrays {
  /** A message keeps an array up to this size; longer ones are shared. */
  private static final int OWN_BYTES = 64;

  /** From here on G1 may give an array whole regions, so its header must not spill into another. */
  private static final int HUMONGOUS_BYTES = 512 * 1024;

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final long MOST_SPARE_BYTES = 8 << 20;

  private final List<Deque<byte[]>> spare =
      Stream.<Deque<byte[]>>generate(() -> new ArrayDeque<>(0)).limit(Integer.SIZE).toList();
  private long spareBytes;

  /** Gives a message an array that holds its payload, unless it has one. */
  void equip(Message message) {
    if (message.payload().length < message.length()) {
      int size = sizeFor((int) message.length());
      byte[] reused = ofSize(size).poll();
      spareBytes -= reused == null ? 0 : size;
      message.setPayload(reused == null ? new byte[size] : reused);
    }
  }

  void takeBack(Message message) {
    byte[] array = message.payload();
    if (array.length > OWN_BYTES) {
      message.setPayload(Message.NO_PAYLOAD);
      if (spareBytes + array.length <= MOST_SPARE_BYTES && array.length == sizeFor(array.length)) {
        spareBytes += array.length;
        ofSize(array.length).push(array);
      }
    }
  }

  private static int sizeFor(int bytes) {
    int size = IntMath.ceilingPowerOfTwo(Math.max(bytes, Long.BYTES));
    return size < HUMONGOUS_BYTES
        ? size
        : IntMath.ceilingPowerOfTwo(bytes + ARRAY_HEADER_BYTES) - ARRAY_HEADER_BYTES;
  }

  private Deque<byte[]> ofSize(int size) {
    return spare.get(IntMath.log2(size, RoundingMode.CEILING));
  }
}
