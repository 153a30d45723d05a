package org.jfabric.engine.match;

import java.util.Arrays;
import org.jfabric.engine.collect.Chains;
import org.jfabric.engine.collect.Heap;

/**
 * Receives that wait for a message, by the caller's ids. Each is hashed by the bits of its tag that
 * count, so a message needs one look-up for each pattern in use: a mask, with or without a source.
 * A number given at the post says which of several candidates is the oldest.
 */
public final class PostedReceives {
  public static final int NONE = Chains.NONE;

  private static final int KEY = 0;
  private static final int TAG = 1;
  private static final int MASK = 2;
  private static final int AGE = 3;
  private static final int WORDS = 4;

  private static final class Pattern {
    private long ignoreMask;
    private boolean anySource;
    private int receives;
  }

  private final Chains table = Chains.table();
  private long[] entries = new long[16 * WORDS];

  /** Those in use come first, and the others are kept for reuse. */
  private Pattern[] patterns = {};

  private int patternCount;
  private long posts;

  public boolean isEmpty() {
    return patternCount == 0;
  }

  public void add(int id, long key, long tag, long ignoreMask) {
    int at = id * WORDS;
    if (at >= entries.length) {
      entries = Heap.resize(entries, 2 * at);
    }
    int index = indexOf(key, ignoreMask);
    if (index == patterns.length) {
      Pattern[] more = Heap.resize(patterns, 2 * index + 1);
      Arrays.setAll(more, i -> i < index ? patterns[i] : new Pattern());
      patterns = more;
    }
    table.append(id, hash(key, tag, ignoreMask));
    entries[at + KEY] = key;
    entries[at + TAG] = tag & ~ignoreMask;
    entries[at + MASK] = ignoreMask;
    entries[at + AGE] = posts++;
    Pattern pattern = patterns[index];
    if (pattern.receives++ == 0) {
      pattern.ignoreMask = ignoreMask;
      pattern.anySource = MatchKey.hasAnySource(key);
      patternCount++;
    }
  }

  /** Returns the oldest receive that takes this message, or {@link #NONE}. */
  public int find(long messageKey, long tag) {
    int oldest = NONE;
    for (int i = 0; i < patternCount; i++) {
      Pattern pattern = patterns[i];
      int id =
          first(
              pattern.anySource ? MatchKey.withAnySource(messageKey) : messageKey,
              tag,
              pattern.ignoreMask);
      if (id != NONE && (oldest == NONE || word(id, AGE) < word(oldest, AGE))) {
        oldest = id;
      }
    }
    return oldest;
  }

  public void remove(int id) {
    table.remove(id);
    int index = indexOf(word(id, KEY), word(id, MASK));
    Pattern pattern = patterns[index];
    if (--pattern.receives == 0 && index != --patternCount) {
      patterns[index] = patterns[patternCount];
      patterns[patternCount] = pattern;
    }
  }

  /** Returns the place of a receive's pattern, or else the first unused one. */
  private int indexOf(long key, long ignoreMask) {
    int index = 0;
    while (index < patternCount
        && (patterns[index].ignoreMask != ignoreMask
            || patterns[index].anySource != MatchKey.hasAnySource(key))) {
      index++;
    }
    return index;
  }

  private int first(long key, long tag, long ignoreMask) {
    int id = table.first(hash(key, tag, ignoreMask));
    while (id != NONE
        && (word(id, KEY) != key
            || word(id, TAG) != (tag & ~ignoreMask)
            || word(id, MASK) != ignoreMask)) {
      id = table.next(id);
    }
    return id;
  }

  private static int hash(long key, long tag, long ignoreMask) {
    return Chains.hash(key + 31 * ignoreMask, tag & ~ignoreMask);
  }

  private long word(int id, int field) {
    return entries[id * WORDS + field];
  }
}
