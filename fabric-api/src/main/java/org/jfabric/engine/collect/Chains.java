package org.jfabric.engine.collect;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Small integer ids in first-in, first-out chains, one for each hash bucket. All in int arrays, so
 * that linking makes no garbage and needs no write barrier.
 */
public final class Chains {
  public static final int NONE = -1;

  private static final int NEXT = 0;
  private static final int PREVIOUS = 1;
  private static final int HASH = 2;
  private static final int WORDS = 4;

  private final boolean hashed;
  private int[] links = new int[16 * WORDS];

  /** The first and the last id of each bucket. */
  private int[] ends = {NONE, NONE};

  private int size;

  /** The id that was inserted last, from which the next insertion is likely to be near. */
  private int finger = NONE;

  private Chains(boolean hashed) {
    this.hashed = hashed;
  }

  public static Chains table() {
    return new Chains(true);
  }

  /** Returns a single chain, for which any hash will do. */
  public static Chains list() {
    return new Chains(false);
  }

  public static int hash(long key, long tag) {
    long mixed = (tag + key * 0x632BE59BD9B4E019L) * 0x9E3779B97F4A7C15L;
    return (int) (((mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L) >>> 32);
  }

  public int size() {
    return size;
  }

  public void clear() {
    if (size > 0) {
      Arrays.fill(ends, NONE);
      size = 0;
      finger = NONE;
    }
  }

  /** Returns the chain of a hash, in which ids with other hashes may stand too. */
  public IntStream ids(int hash) {
    return IntStream.iterate(first(hash), id -> id != NONE, this::next);
  }

  public int hashOf(int id) {
    return links[id * WORDS + HASH];
  }

  public int first(int hash) {
    return ends[bucket(hash)];
  }

  public int next(int id) {
    return links[id * WORDS + NEXT];
  }

  /** Makes sure that this id can be added without allocating. */
  public void makeRoom(int id) {
    if (id * WORDS >= links.length) {
      links = Heap.resize(links, 2 * id * WORDS);
    }
    if (hashed && size * 4 >= ends.length) {
      doubleBuckets();
    }
  }

  public void append(int id, int hash) {
    makeRoom(id);
    size++;
    linkLast(id, hash);
  }

  /** Adds an id to a chain that is in order, behind those that the test says come before it. */
  public void insert(int id, int hash, IntPredicate comesBefore) {
    makeRoom(id);
    int previous = finger != NONE && bucket(hashOf(finger)) == bucket(hash) ? finger : NONE;
    while (previous != NONE && !comesBefore.test(previous)) {
      previous = links[previous * WORDS + PREVIOUS];
    }
    int next = previous == NONE ? first(hash) : next(previous);
    for (; next != NONE && comesBefore.test(next); next = next(next)) {
      previous = next;
    }
    size++;
    link(id, hash, previous, next);
    finger = id;
  }

  /** Moves an id to the end of another hash's chain. */
  public void rehash(int id, int hash) {
    remove(id);
    size++;
    linkLast(id, hash);
  }

  public void remove(int id) {
    finger = finger == id ? NONE : finger;
    join(bucket(hashOf(id)), links[id * WORDS + PREVIOUS], next(id));
    size--;
  }

  private int bucket(int hash) {
    return hash & (ends.length - 2);
  }

  private void linkLast(int id, int hash) {
    link(id, hash, ends[bucket(hash) + 1], NONE);
  }

  private void link(int id, int hash, int previous, int next) {
    links[id * WORDS + HASH] = hash;
    join(bucket(hash), previous, id);
    join(bucket(hash), id, next);
  }

  /** Makes two ids neighbours. {@link #NONE} stands for an end of the chain. */
  private void join(int bucket, int previous, int next) {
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
  }

  /** Ids with equal hashes share a bucket before and after, so their order is kept. */
  private void doubleBuckets() {
    int[] old = ends;
    ends = Heap.resize(old, 2 * old.length);
    Arrays.fill(ends, NONE);
    for (int bucket = 0; bucket < old.length; bucket += 2) {
      for (int id = old[bucket]; id != NONE; ) {
        int next = next(id);
        linkLast(id, hashOf(id));
        id = next;
      }
    }
  }
}
