package org.jfabric.engine.match;

import java.util.Arrays;

/**
 * Receives that wait for a message, by the caller's ids. Exact tags are hashed and masked ones are
 * in a list; a number given at the post says which of several candidates is the oldest.
 */
public final class PostedReceives {
  public static final int NONE = Chains.NONE;

  private static final int KEY = 0;
  private static final int TAG = 1;
  private static final int MASK = 2;
  private static final int AGE = 3;
  private static final int WORDS = 4;

  private final Chains exact = Chains.table();
  private final Chains masked = Chains.list();
  private long[] entries = new long[16 * WORDS];
  private long posts;
  private int size;
  private int anySourceCount;
  private int directedCount;

  public boolean isEmpty() {
    return size == 0;
  }

  public void add(int id, long key, long tag, long ignoreMask) {
    int at = id * WORDS;
    if (at >= entries.length) {
      entries = Arrays.copyOf(entries, 2 * at);
    }
    entries[at + KEY] = key;
    entries[at + TAG] = tag;
    entries[at + MASK] = ignoreMask;
    entries[at + AGE] = posts++;
    size++;
    if (ignoreMask == 0) {
      exact.append(id, Chains.hash(key, tag));
      count(key, 1);
    } else {
      masked.append(id, 0);
    }
  }

  /** Returns the oldest receive that takes this message, or {@link #NONE}. */
  public int find(long messageKey, long tag) {
    int oldest = anySourceCount > 0 ? firstExact(MatchKey.withAnySource(messageKey), tag) : NONE;
    if (directedCount > 0) {
      oldest = older(oldest, firstExact(messageKey, tag));
    }
    if (!masked.isEmpty()) {
      oldest = olderMasked(oldest, messageKey, tag);
    }

    return oldest;
  }

  public void remove(int id) {
    size--;
    if (entries[id * WORDS + MASK] == 0) {
      exact.remove(id);
      count(entries[id * WORDS + KEY], -1);
    } else {
      masked.remove(id);
    }
  }

  private void count(long key, int change) {
    if (MatchKey.hasAnySource(key)) {
      anySourceCount += change;
    } else {
      directedCount += change;
    }
  }

  private int firstExact(long key, long tag) {
    int id = exact.first(Chains.hash(key, tag));
    while (id != NONE && (entries[id * WORDS + KEY] != key || entries[id * WORDS + TAG] != tag)) {
      id = exact.next(id);
    }
    return id;
  }

  private int olderMasked(int rival, long messageKey, long tag) {
    for (int id = masked.first(0); id != NONE && older(id, rival) == id; id = masked.next(id)) {
      int at = id * WORDS;
      if (MatchKey.matches(
          entries[at + KEY], entries[at + TAG], entries[at + MASK], messageKey, tag)) {
        return id;
      }
    }
    return rival;
  }

  private int older(int one, int other) {
    if (one == NONE || other == NONE) {
      return one == NONE ? other : one;
    }
    return entries[one * WORDS + AGE] < entries[other * WORDS + AGE] ? one : other;
  }
}
