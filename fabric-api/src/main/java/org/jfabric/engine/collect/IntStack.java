package org.jfabric.engine.collect;

/** A growing stack of ints. */
public final class IntStack {
  private int[] values = new int[16];
  private int size;

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Makes sure that it can hold this many, so that a later push cannot run out of memory. */
  public void reserve(int capacity) {
    if (capacity > values.length) {
      values = Heap.resize(values, Math.max(capacity, 2 * values.length));
    }
  }

  /** Pushes a value, for which room has been reserved. */
  public void push(int value) {
    values[size++] = value;
  }

  public int pop() {
    return values[--size];
  }
}
