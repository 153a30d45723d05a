package org.jfabric.engine.message;

import com.google.common.collect.Iterables;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one sender and one class that are on their way into arrays. Each set is in the
 * order of the matches.
 */
final class ArrivalLine {
  private final long key;

  /** Those that have an array receive. */
  private final Set<Message> bound = new LinkedHashSet<>();

  /**
   * The bound ones from the first with a receive from any source on. That one may lose its receive,
   * so no later one is delivered before it.
   */
  private final Set<Message> ordered = new LinkedHashSet<>();

  /** Offers that are wanted, and have no array yet. */
  private final Set<Message> unfetched = new LinkedHashSet<>();

  /** Offers that have been fetched and are not whole, with a receive or without. */
  private final Set<Message> coming = new LinkedHashSet<>();

  /** What no receive finds while the line is set aside. */
  private final Set<Message> hidden = new LinkedHashSet<>();

  private long comingBytes;
  private long restsUntil = System.nanoTime();

  /** The message that holds up a receive from any source, or did until that gave up. */
  private @Nullable Message awaited;

  private long awaitedSince;
  private boolean setAside;
  private boolean hasNamedReceives;

  ArrivalLine(long key) {
    this.key = key;
  }

  long key() {
    return key;
  }

  Set<Message> bound() {
    return bound;
  }

  Set<Message> ordered() {
    return ordered;
  }

  void addOrdered(Message message, boolean isForANamedReceive) {
    hasNamedReceives = isForANamedReceive || (hasNamedReceives && !ordered.isEmpty());
    ordered.add(message);
  }

  /** Returns whether a receive that names the sender may be among those of the ordered ones. */
  boolean hasNamedReceives() {
    return hasNamedReceives;
  }

  Set<Message> unfetched() {
    return unfetched;
  }

  Set<Message> hidden() {
    return hidden;
  }

  static @Nullable Message first(Set<Message> messages) {
    return Iterables.getFirst(messages, null);
  }

  void addComing(Message message) {
    coming.add(message);
    comingBytes += message.length();
  }

  boolean removeComing(Message message) {
    boolean found = coming.remove(message);
    comingBytes -= found ? message.length() : 0;
    return found;
  }

  boolean isComing(Message message) {
    return coming.contains(message);
  }

  /** Has it start no fetch for a while. */
  void rest(long nanos) {
    restsUntil = System.nanoTime() + nanos;
  }

  boolean isResting() {
    return System.nanoTime() - restsUntil < 0;
  }

  /** Makes an offer the next to be fetched again. */
  void putFirst(Message offer) {
    List<Message> later = List.copyOf(unfetched);
    unfetched.clear();
    unfetched.add(offer);
    unfetched.addAll(later);
  }

  long comingBytes() {
    return comingBytes;
  }

  @Nullable Message awaited() {
    return awaited;
  }

  void await(@Nullable Message message) {
    awaited = message;
    awaitedSince = System.nanoTime();
  }

  long nanosAwaited() {
    return System.nanoTime() - awaitedSince;
  }

  boolean isSetAside() {
    return setAside;
  }

  void setAside(boolean now) {
    setAside = now;
  }

  boolean isEmpty() {
    return !setAside && awaited == null && bound.isEmpty() && coming.isEmpty();
  }
}
