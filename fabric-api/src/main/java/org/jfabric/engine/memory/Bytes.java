package org.jfabric.engine.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Little-endian access to buffers, whatever their own order. */
public final class Bytes {
  static final VarHandle INT =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle ARRAY_LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int FEW_BYTES = 32;

  private Bytes() {}

  public static int getInt(ByteBuffer buffer, int at) {
    return (int) INT.get(buffer, at);
  }

  public static void putInt(ByteBuffer buffer, int at, int value) {
    INT.set(buffer, at, value);
  }

  public static long getLong(ByteBuffer buffer, int at) {
    long value = buffer.getLong(at);
    return buffer.order() == ByteOrder.LITTLE_ENDIAN ? value : Long.reverseBytes(value);
  }

  public static void putLong(ByteBuffer buffer, int at, long value) {
    buffer.putLong(
        at, buffer.order() == ByteOrder.LITTLE_ENDIAN ? value : Long.reverseBytes(value));
  }

  public static long getLong(byte[] array, int at) {
    return (long) ARRAY_LONG.get(array, at);
  }

  public static void putLong(byte[] array, int at, long value) {
    ARRAY_LONG.set(array, at, value);
  }

  /** Copies between buffers. One word, the commonest payload, skips the bulk copy. */
  public static void copy(ByteBuffer from, int fromAt, ByteBuffer to, int toAt, int length) {
    if (length == Long.BYTES) {
      putLong(to, toAt, getLong(from, fromAt));
    } else if (length <= FEW_BYTES) {
      copyFew(from, fromAt, to, toAt, length);
    } else {
      to.put(toAt, from, fromAt, length);
    }
  }

  public static void copy(byte[] from, int fromAt, ByteBuffer to, int toAt, int length) {
    if (length == Long.BYTES) {
      putLong(to, toAt, (long) ARRAY_LONG.get(from, fromAt));
    } else {
      to.put(toAt, from, fromAt, length);
    }
  }

  public static void copy(ByteBuffer from, int fromAt, byte[] to, int toAt, int length) {
    if (length == Long.BYTES) {
      ARRAY_LONG.set(to, toAt, getLong(from, fromAt));
    } else {
      from.get(fromAt, to, toAt, length);
    }
  }

  /** For memory that misses the cache, this takes about a miss less than the bulk copy. */
  private static void copyFew(ByteBuffer from, int fromAt, ByteBuffer to, int toAt, int length) {
    int done = 0;
    for (; length - done >= Long.BYTES; done += Long.BYTES) {
      putLong(to, toAt + done, getLong(from, fromAt + done));
    }
    for (; done < length; done++) {
      to.put(toAt + done, from.get(fromAt + done));
    }
  }
}
