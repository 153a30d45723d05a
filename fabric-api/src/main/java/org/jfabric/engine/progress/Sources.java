package org.jfabric.engine.progress;

import java.util.Arrays;
import org.jfabric.engine.collect.Heap;

/** A list of sources that a poll walks with no cast and few loads. */
final class Sources {
  private Source[] all = new Source[4];
  private int size;

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  Source get(int index) {
    return all[index];
  }

  /** A slot past the size keeps its source, so that adding it again costs no write barrier. */
  void add(Source source) {
    if (size == all.length) {
      all = Heap.resize(all, 2 * size);
    }
    set(size++, source);
  }

  void set(int index, Source source) {
    if (all[index] != source) {
      all[index] = source;
    }
  }

  void truncate(int length) {
    size = length;
  }

  /** The last one takes its place. */
  void remove(int index) {
    set(index, all[--size]);
    Arrays.fill(all, size, size + 1, null);
  }

  void remove(Source source) {
    for (int i = size - 1; i >= 0; i--) {
      if (all[i] == source) {
        remove(i);
      }
    }
  }

  /** Lets go of those that have been removed. */
  void forgetRemoved() {
    Arrays.fill(all, size, all.length, null);
  }
}
