package org.jfabric.engine.memory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;

/** An array as a source of bytes. It can be pointed at another, so that a post makes no garbage. */
public final class HeapBytes implements ByteSource {
  private static final byte[] NONE = {};

  private byte[] array = NONE;

  @CanIgnoreReturnValue
  public HeapBytes wrap(byte[] bytes) {
    array = bytes;
    return this;
  }

  /** Lets go of the array. */
  public void clear() {
    array = NONE;
  }

  /** Copies a source's bytes into the array. */
  public void fill(ByteSource from, long offset, int length) {
    if (!from.copyTo(offset, array, 0, length)) {
      throw Storage.fileException();
    }
  }

  @Override
  public boolean copyTo(long offset, ByteBuffer to, int at, int length) {
    Bytes.copy(array, (int) offset, to, at, length);
    return true;
  }

  @Override
  public boolean copyTo(long offset, byte[] to, int at, int length) {
    System.arraycopy(array, (int) offset, to, at, length);
    return true;
  }
}
