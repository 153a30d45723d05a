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

    @Override
    long bits(Object array, int index) {
      return ((int[]) array)[index];
    }

    @Override
    void set(Object array, int index, long bits) {
      ((int[]) array)[index] = (int) bits;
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

    @Override
    long bits(Object array, int index) {
      return ((long[]) array)[index];
    }

    @Override
    void set(Object array, int index, long bits) {
      ((long[]) array)[index] = bits;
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

    @Override
    long bits(Object array, int index) {
      return Float.floatToRawIntBits(((float[]) array)[index]);
    }

    @Override
    void set(Object array, int index, long bits) {
      ((float[]) array)[index] = Float.intBitsToFloat((int) bits);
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

    @Override
    long bits(Object array, int index) {
      return Double.doubleToRawLongBits(((double[]) array)[index]);
    }

    @Override
    void set(Object array, int index, long bits) {
      ((double[]) array)[index] = Double.longBitsToDouble(bits);
    }
  };

  /** So few elements are not worth the views of a bulk copy. */
  private static final int FEW = 2;

  private final int elementBytes;

  ArrayCopy(int elementBytes) {
    this.elementBytes = elementBytes;
  }

  int elementBytes() {
    return elementBytes;
  }

  abstract void move(ByteBuffer bytes, Object array, int index, int count, boolean out);

  abstract long bits(Object array, int index);

  abstract void set(Object array, int index, long bits);

  /** Copies out of the storage or into it. */
  void copy(Storage storage, long position, Object array, int index, int count, boolean out) {
    for (int done = 0; done < count; ) {
      long at = position + (long) done * elementBytes;
      Chunk chunk = storage.chunkAt(at);
      int whole = chunk.fit(at, (long) (count - done) * elementBytes) / elementBytes;
      if (whole <= FEW) { // With none, the element straddles two chunks.
        copyOne(storage, at, array, index + done, out);
        done++;
      } else {
        move(
            chunk
                .buffer()
                .slice(chunk.index(at), whole * elementBytes)
                .order(ByteOrder.LITTLE_ENDIAN),
            array,
            index + done,
            whole,
            out);
        done += whole;
      }
    }
    storage.confirm();
  }

  private void copyOne(Storage storage, long position, Object array, int index, boolean out) {
    if (out) {
      set(array, index, storage.get(position, elementBytes));
    } else {
      storage.put(position, elementBytes, bits(array, index));
    }
  }
}
