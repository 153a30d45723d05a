package org.jfabric.engine.match;

import java.util.Arrays;

/**
 * Small integer ids in first-in, first-out chains, one for each hash bucket. All in int arrays, so
 * that linking makes no garbage and needs no write barrier.
 */
final class Chains {
  static final int NONE = -1;

  private static final int NEXT = 0;
  private static final int PREVIOUS = 1;
  private static final int HASH = 2;
  private static final int WORDS = 4;

  private final boolean hashed;
  private int[] links = new int[16 * WORDS];

  /** The first and the last id of each bucket. */
  private int[] ends = emptyBuckets(1);

  private int size;

  private Chains(boolean hashed) {
    this.hashed = hashed;
  }

  static Chains table() {
    return new Chains(true);
  }

  /** Returns a single chain, for which any hash will do. */
  static Chains list() {
    return new Chains(false);
  }

  static int hash(long key, long tag) {
    long mixed = (tag + key * 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 32);
  }

  boolean isEmpty() {
    return size == 0;
  }

  int first(int hash) {
    return ends[bucket(hash)];
  }

  int next(int id) {
    return links[id * WORDS + NEXT];
  }

  void append(int id, int hash) {
    if (id * WORDS >= links.length) {
      links = Arrays.copyOf(links, 2 * id * WORDS);
    }
    if (hashed && size * 4 >= ends.length) {
      rehash();
    }
    size++;
    link(id, hash);
  }

  void remove(int id) {
    int at = id * WORDS;
    int next = links[at + NEXT];
    int previous = links[at + PREVIOUS];
    int bucket = bucket(links[at + HASH]);
    if (previous == NONE) {
      ends[bucket] = next;
    } else {
      links[previous * WORDS + NEXT] = next;
    }
    if (next == NONE) {
      ends[bucket + 1] = previous;
    } else {
      links[next * WORDS + PREVIOUS] = previous;
    }
    size--;
  }

  private int bucket(int hash) {
    return hash & (ends.length - 2);
  }

  private void link(int id, int hash) {
    int bucket = bucket(hash);
    int last = ends[bucket + 1];
    int at = id * WORDS;
    links[at + NEXT] = NONE;
    links[at + PREVIOUS] = last;
    links[at + HASH] = hash;
    if (last == NONE) {
      ends[bucket] = id;
    } else {
      links[last * WORDS + NEXT] = id;
    }
    ends[bucket + 1] = id;
  }

  /** Ids with equal hashes share a bucket before and after, so their order is kept. */
  private void rehash() {
    int[] old = ends;
    ends = emptyBuckets(old.length);
    for (int bucket = 0; bucket < old.length; bucket += 2) {
      for (int id = old[bucket]; id != NONE; ) {
        int next = next(id);
        link(id, links[id * WORDS + HASH]);
        id = next;
      }
    }
  }

  private static int[] emptyBuckets(int count) {
    int[] ends = new int[2 * count];
    Arrays.fill(ends, NONE);
    return ends;
  }
}
