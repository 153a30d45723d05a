package org.jfabric.engine.match;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.engine.collect.Chains;
import org.jfabric.engine.collect.Heap;
import org.jspecify.annotations.Nullable;

/**
 * Messages in the order of their arrival, by the caller's ids. One that a receive or a claim has
 * taken keeps its place until it is removed, so that it can be put back.
 *
 * <p>Receives mostly take the oldest message, so a search first walks the list. Once the walks have
 * cost as much as an index would, the searching receive's pattern gets one.
 */
public final class UnexpectedMessages {
  public static final int NONE = Chains.NONE;

  private static final int MOST_INDEXES = 16;
  private static final int STEPS_FOR_FREE = 4;
  private static final int KEY = 0;
  private static final int TAG = 1;
  private static final int AGE = 2;
  private static final int AVAILABLE = 3;
  private static final int WORDS = 4;

  /** The available messages, hashed as receives with one mask see them, with or without source. */
  private final class Index {
    private final Chains table = Chains.table();
    private long ignoreMask;
    private boolean anySource;
    private long lastUse;

    int hashOf(int id) {
      long key = word(id, KEY);
      return Chains.hash(
          anySource ? MatchKey.withAnySource(key) : key, word(id, TAG) & ~ignoreMask);
    }
  }

  private final Chains byArrival = Chains.list();
  private final List<Index> indexes = new ArrayList<>();
  private long[] entries = new long[16 * WORDS];
  private int indexCount;
  private int availableCount;
  private long arrivals;
  private long searches;
  private long stepsWalked;

  /** Appends a message, which is not available yet. */
  public void add(int id, long key, long tag) {
    int at = id * WORDS;
    if (at >= entries.length) {
      entries = Heap.resize(entries, 2 * at);
    }
    entries[at + KEY] = key;
    entries[at + TAG] = tag;
    entries[at + AGE] = arrivals++;
    entries[at + AVAILABLE] = 0;
    byArrival.append(id, 0);
  }

  /** Lets receives find a message, in its place. */
  public void makeAvailable(int id) {
    long age = word(id, AGE);
    for (int i = 0; i < indexCount; i++) {
      indexes.get(i).table.makeRoom(id); // Running out of memory must not leave it in only some.
    }
    for (int i = 0; i < indexCount; i++) {
      Index index = indexes.get(i);
      if (age == arrivals - 1) {
        index.table.append(id, index.hashOf(id));
      } else {
        index.table.insert(id, index.hashOf(id), other -> word(other, AGE) < age);
      }
    }
    entries[id * WORDS + AVAILABLE] = 1;
    availableCount++;
  }

  public boolean isAvailable(int id) {
    return word(id, AVAILABLE) != 0;
  }

  /** Hides a message from receives, if they can find it. */
  public void take(int id) {
    if (word(id, AVAILABLE) != 0) {
      entries[id * WORDS + AVAILABLE] = 0;
      availableCount--;
      for (int i = 0; i < indexCount; i++) {
        indexes.get(i).table.remove(id);
      }
    }
  }

  public void remove(int id) {
    take(id);
    byArrival.remove(id);
    if (byArrival.size() == 0) {
      indexCount = 0;
      stepsWalked = 0;
    }
  }

  /** Returns the oldest available message that this receive takes, or {@link #NONE}. */
  public int find(long receiveKey, long tag, long ignoreMask) {
    return availableCount == 0 ? NONE : search(receiveKey, tag, ignoreMask);
  }

  /** Returns all, taken ones too, oldest first. */
  public IntStream all() {
    return byArrival.ids(0);
  }

  private int search(long receiveKey, long tag, long ignoreMask) {
    Index index = indexFor(MatchKey.hasAnySource(receiveKey), ignoreMask);
    Chains chains = index == null ? byArrival : index.table;
    int steps = 0;
    int id = chains.first(Chains.hash(receiveKey, tag & ~ignoreMask));
    while (id != NONE
        && (word(id, AVAILABLE) == 0
            || !MatchKey.matches(receiveKey, tag, ignoreMask, word(id, KEY), word(id, TAG)))) {
      id = chains.next(id);
      steps++;
    }
    if (index == null && steps > STEPS_FOR_FREE) {
      stepsWalked += steps;
      if (stepsWalked > 2L * byArrival.size()) {
        buildIndex(MatchKey.hasAnySource(receiveKey), ignoreMask);
      }
    }
    return id;
  }

  private @Nullable Index indexFor(boolean anySource, long ignoreMask) {
    for (int i = 0; i < indexCount; i++) {
      Index index = indexes.get(i);
      if (index.ignoreMask == ignoreMask && index.anySource == anySource) {
        index.lastUse = ++searches;
        return index;
      }
    }
    return null;
  }

  private void buildIndex(boolean anySource, long ignoreMask) {
    if (indexCount == MOST_INDEXES) {
      retireLeastRecentlyUsed();
    } else if (indexCount == indexes.size()) {
      indexes.add(new Index());
    }
    Index index = indexes.get(indexCount);
    index.table.clear();
    index.ignoreMask = ignoreMask;
    index.anySource = anySource;
    index.lastUse = ++searches;
    for (int id = byArrival.first(0); id != NONE; id = byArrival.next(id)) {
      if (word(id, AVAILABLE) != 0) {
        index.table.append(id, index.hashOf(id));
      }
    }
    indexCount++;
    stepsWalked = 0;
  }

  private void retireLeastRecentlyUsed() {
    int least = 0;
    for (int i = 1; i < indexCount; i++) {
      least = indexes.get(i).lastUse < indexes.get(least).lastUse ? i : least;
    }
    Collections.swap(indexes, least, --indexCount);
  }

  private long word(int id, int field) {
    return entries[id * WORDS + field];
  }
}
