package org.jfabric.job;

import com.google.common.math.IntMath;
import java.util.Objects;

/** The algorithms, each of a logarithmic number of steps between ranks a power of two apart. */
final class Collectives {
  /** From here on, halving the work is worth twice the steps. */
  private static final int HALVING_ELEMENTS = 4096;

  /** A long allreduce goes in parts that stay in the cache, with this much for each rank. */
  private static final int SHARE_ELEMENTS = 16384;

  private static final int NOBODY = Exchange.NOBODY;

  private final Exchange exchange;
  private final int rank;
  private final int size;

  Collectives(Exchange exchange) {
    this.exchange = exchange;
    rank = exchange.rank;
    size = exchange.size;
  }

  /** Dissemination. */
  void barrier() {
    exchange.begin(Call.BARRIER, 0, 0, 0);
    for (int distance = 1; distance < size; distance *= 2) {
      exchange.step(ahead(distance), exchange.out(), 0, ahead(size - distance));
    }
  }

  /** A binomial tree. */
  <A> void broadcast(Elements<A> type, A array, int length, int root) {
    Objects.checkIndex(root, size);
    exchange.begin(Call.BROADCAST, root, length, type.bytes() * length);
    int place = (rank - root + size) % size;
    int parent = place == 0 ? IntMath.ceilingPowerOfTwo(size) : Integer.lowestOneBit(place);
    if (place == 0) {
      type.put(exchange.in(), 0, array, 0, length);
    } else {
      exchange.step(NOBODY, exchange.out(), 0, ahead(size - parent));
    }
    for (int distance = parent / 2; distance > 0; distance /= 2) {
      if (place + distance < size) {
        exchange.step(ahead(distance), exchange.in(), type.bytes() * length, NOBODY);
      }
    }
    if (place != 0) {
      type.get(exchange.in(), 0, array, 0, length);
    }
  }

  /**
   * Bruck's. A rank holds the parts from its own upwards, in a circle, and doubles them each step.
   */
  <A> void allgather(Elements<A> type, A own, int length, A all) {
    exchange.begin(Call.ALLGATHER, 0, length, type.bytes() * length * (size / 2));
    System.arraycopy(own, 0, all, rank * length, length);
    for (int distance = 1; distance < size; distance *= 2) {
      int parts = Math.min(distance, size - distance);
      int beforeWrap = Math.min(parts, size - rank);
      type.put(exchange.out(), 0, all, rank * length, beforeWrap * length);
      type.put(
          exchange.out(),
          type.bytes() * beforeWrap * length,
          all,
          0,
          (parts - beforeWrap) * length);
      int from = ahead(distance);
      exchange.step(ahead(size - distance), exchange.out(), type.bytes() * parts * length, from);
      beforeWrap = Math.min(parts, size - from);
      type.get(exchange.in(), 0, all, from * length, beforeWrap * length);
      type.get(
          exchange.in(), type.bytes() * beforeWrap * length, all, 0, (parts - beforeWrap) * length);
    }
  }

  /** Ranks past a power of two hand their values to one below it, and get the result back. */
  <A> void allreduce(Reducible<A> type, A array, int length, Reduction how) {
    int core = Integer.highestOneBit(size);
    int most = Math.min(length, core * SHARE_ELEMENTS);
    exchange.begin(
        Call.ALLREDUCE, 2 * how.code() + type.code(), length, type.elements().bytes() * most);
    int index = 0;
    do {
      int count = Math.min(most, length - index);
      reducePart(core, type, array, index, count, how);
      index += count;
    } while (index < length);
  }

  private <A> void reducePart(
      int core, Reducible<A> type, A array, int index, int length, Reduction how) {
    if (rank >= core) {
      swap(type.elements(), array, index, length, rank - core, rank - core);
      type.elements().get(exchange.in(), 0, array, index, length);
      return;
    }
    boolean hasGuest = rank + core < size;
    if (hasGuest) {
      exchange.step(NOBODY, exchange.out(), 0, rank + core);
      type.combine(how, array, index, exchange.in(), length);
    }
    reduceAmong(core, 1, type, array, index, length, how);
    if (hasGuest) {
      swap(type.elements(), array, index, length, rank + core, NOBODY);
    }
  }

  /** Partners exchange all that they have, or if that is much, each finishes one half. */
  private <A> void reduceAmong(
      int core, int distance, Reducible<A> type, A array, int index, int count, Reduction how) {
    if (distance == core) {
      return;
    }
    int partner = rank ^ distance;
    if (count < HALVING_ELEMENTS) {
      swap(type.elements(), array, index, count, partner, partner);
      type.combine(how, array, index, exchange.in(), count);
      reduceAmong(core, 2 * distance, type, array, index, count, how);
      return;
    }
    int half = count / 2;
    int ownIndex = rank < partner ? index : index + half;
    int ownCount = rank < partner ? half : count - half;
    int otherIndex = rank < partner ? index + half : index;
    swap(type.elements(), array, otherIndex, count - ownCount, partner, partner);
    type.combine(how, array, ownIndex, exchange.in(), ownCount);
    reduceAmong(core, 2 * distance, type, array, ownIndex, ownCount, how);
    swap(type.elements(), array, ownIndex, ownCount, partner, partner);
    type.elements().get(exchange.in(), 0, array, otherIndex, count - ownCount);
  }

  private <A> void swap(Elements<A> type, A array, int index, int count, int to, int from) {
    type.put(exchange.out(), 0, array, index, count);
    exchange.step(to, exchange.out(), type.bytes() * count, from);
  }

  private int ahead(int distance) {
    return rank + distance < size ? rank + distance : rank + distance - size;
  }
}
