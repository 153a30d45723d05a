package org.jfabric.engine.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Bulk copies between storage and arrays of one element type. Callers check bounds. */
enum ArrayCopy {
  INTS(Integer.BYTES) {
    @Override
    void move(ByteBuffer bytes, Object array, int index, int count, boolean out) {
      var unused =
          out
              ? bytes.asIntBuffer().get((int[]) array, index, count)
              : bytes.asIntBuffer().put((int[]) array, index, count);
    }
  },
  LONGS(Long.BYTES) {
    @Override
    void move(ByteBuffer bytes, Object array, int index, int count, boolean out) {
      var unused =
          out
              ? bytes.asLongBuffer().get((long[]) array, index, count)
              : bytes.asLongBuffer().put((long[]) array, index, count);
    }
  },
  FLOATS(Float.BYTES) {
    @Override
    void move(ByteBuffer bytes, Object array, int index, int count, boolean out) {
      var unused =
          out
              ? bytes.asFloatBuffer().get((float[]) array, index, count)
              : bytes.asFloatBuffer().put((float[]) array, index, count);
    }
  },
  DOUBLES(Double.BYTES) {
    @Override
    void move(ByteBuffer bytes, Object array, int index, int count, boolean out) {
      var unused =
          out
              ? bytes.asDoubleBuffer().get((double[]) array, index, count)
              : bytes.asDoubleBuffer().put((double[]) array, index, count);
    }
  };

  final int elementBytes;

  ArrayCopy(int elementBytes) {
    this.elementBytes = elementBytes;
  }

  abstract void move(ByteBuffer bytes, Object array, int index, int count, boolean out);

  /** Copies out of the storage or into it. */
  void copy(Storage storage, long position, Object array, int index, int count, boolean out) {
    for (int done = 0; done < count; ) {
      long at = position + (long) done * elementBytes;
      Chunk chunk = storage.chunkAt(at);
      int whole = chunk.fit(at, (long) (count - done) * elementBytes) / elementBytes;
      if (whole == 0) {
        copyStraddling(storage, at, array, index + done, out);
        done++;
      } else {
        move(
            chunk
                .buffer
                .slice(chunk.index(at), whole * elementBytes)
                .order(ByteOrder.LITTLE_ENDIAN),
            array,
            index + done,
            whole,
            out);
        done += whole;
      }
    }
  }

  private void copyStraddling(
      Storage storage, long position, Object array, int index, boolean out) {
    ByteBuffer element = ByteBuffer.allocate(elementBytes).order(ByteOrder.LITTLE_ENDIAN);
    if (out) {
      storage.copyTo(position, element, 0, elementBytes);
    }
    move(element, array, index, 1, out);
    if (!out) {
      storage.copyFrom(position, element, 0, elementBytes);
    }
  }
}
