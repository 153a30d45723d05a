package org.jfabric.engine.match;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Messages that wait for a receive, in the order of arrival and hashed by tag with and without
 * their source. Senders' credits bound it. Entries and their payload arrays are reused.
 */
public final class UnmatchedMessages {
  /** An entry keeps an array up to this size; longer ones are shared through {@link #spare}. */
  private static final int OWN_PAYLOAD_BYTES = 64;

  /** From here on G1 may give an array whole regions, so its header must not spill into another. */
  private static final int HUMONGOUS_BYTES = 512 * 1024;

  private static final int ARRAY_HEADER_BYTES = 16;
  private static final long MOST_SPARE_BYTES = 8 << 20;

  private final Chains byArrival = Chains.list();
  private final Chains byTag = Chains.table();
  private final Chains bySourceAndTag = Chains.table();
  private final List<Arrival> entries = new ArrayList<>();
  private final List<Deque<byte[]>> spare = new ArrayList<>();
  private int[] freeIds = new int[16];
  private int freeCount;
  private int created;
  private long spareBytes;

  public UnmatchedMessages() {
    for (int power = 0; power < Integer.SIZE; power++) {
      spare.add(new ArrayDeque<>(0));
    }
  }

  /** Appends an entry with room for the payload, for the caller to fill in. */
  public Arrival add(long key, long tag, int payloadBytes) {
    if (freeCount == 0) {
      grow();
    }
    Arrival arrival = entries.get(freeIds[freeCount - 1]);
    if (arrival.payload.length < payloadBytes) {
      arrival.payload = array(payloadBytes);
    }
    freeCount--;
    arrival.key = key;
    arrival.tag = tag;
    byArrival.append(arrival.id, 0);
    byTag.append(arrival.id, Chains.hash(MatchKey.withAnySource(key), tag));
    bySourceAndTag.append(arrival.id, Chains.hash(key, tag));
    return arrival;
  }

  /** Returns the oldest message that this receive takes. */
  public @Nullable Arrival find(long receiveKey, long tag, long ignoreMask) {
    return freeCount == created ? null : search(receiveKey, tag, ignoreMask);
  }

  private @Nullable Arrival search(long receiveKey, long tag, long ignoreMask) {
    Chains chains =
        ignoreMask != 0 ? byArrival : MatchKey.hasAnySource(receiveKey) ? byTag : bySourceAndTag;
    for (int id = chains.first(Chains.hash(receiveKey, tag));
        id != Chains.NONE;
        id = chains.next(id)) {
      Arrival arrival = entries.get(id);
      if (arrival.claim == 0
          && MatchKey.matches(receiveKey, tag, ignoreMask, arrival.key, arrival.tag)) {
        return arrival;
      }
    }
    return null;
  }

  public void remove(Arrival arrival) {
    byArrival.remove(arrival.id);
    byTag.remove(arrival.id);
    bySourceAndTag.remove(arrival.id);
    freeIds[freeCount++] = arrival.id;
    if (arrival.payload.length > OWN_PAYLOAD_BYTES) {
      keep(arrival.payload);
      arrival.payload = Arrival.NO_PAYLOAD;
    }
  }

  /** Returns the messages that the test picks, oldest first. */
  public List<Arrival> select(Predicate<Arrival> test) {
    return IntStream.iterate(byArrival.first(0), id -> id != Chains.NONE, byArrival::next)
        .mapToObj(entries::get)
        .filter(test)
        .toList();
  }

  private void grow() {
    if (created == freeIds.length) {
      freeIds = new int[2 * freeIds.length];
    }
    entries.add(new Arrival(created));
    freeIds[freeCount++] = created++;
  }

  private byte[] array(int bytes) {
    int size = IntMath.ceilingPowerOfTwo(Math.max(bytes, Long.BYTES));
    if (size >= HUMONGOUS_BYTES) {
      size = IntMath.ceilingPowerOfTwo(bytes + ARRAY_HEADER_BYTES) - ARRAY_HEADER_BYTES;
    }
    byte[] reused = spare.get(IntMath.log2(size, RoundingMode.CEILING)).poll();
    if (reused == null) {
      return new byte[size];
    }
    spareBytes -= size;
    return reused;
  }

  private void keep(byte[] array) {
    if (spareBytes < MOST_SPARE_BYTES) {
      spareBytes += array.length;
      spare.get(IntMath.log2(array.length, RoundingMode.CEILING)).push(array);
    }
  }
}
