package org.jfabric.engine.rma;

import java.util.ArrayList;
import java.util.List;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFields;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The parts of one key's region that a peer has opened to this side's device. */
final class Lease {
  record Part(long start, int length, int rights, OneSidedPath.Borrowed memory) {
    long end() {
      return start + length;
    }
  }

  private final long keyDomain;
  private final long keyHandle;
  private final long keySecret;
  private final List<Part> parts = new ArrayList<>(1);
  private final SortedOffsets starts = new SortedOffsets();

  /** The next in its bucket of the cache. */
  private @Nullable Lease next;

  /** The transfers under way, and the operation that is being started. */
  private int users;

  private boolean revoked;
  private boolean regionClosed;

  Lease(long keyDomain, long keyHandle, long keySecret) {
    this.keyDomain = keyDomain;
    this.keyHandle = keyHandle;
    this.keySecret = keySecret;
  }

  long keyHandle() {
    return keyHandle;
  }

  boolean isOn(KeyFields key) {
    return keyDomain == key.domain() && keySecret == key.secret();
  }

  @Nullable Lease next() {
    return next;
  }

  void setNext(@Nullable Lease other) {
    next = other;
  }

  void addUser() {
    users++;
  }

  /** Returns whether that was the last. */
  boolean removeUser() {
    return --users == 0;
  }

  void revoke(boolean becauseRegionClosed) {
    revoked = true;
    regionClosed = becauseRegionClosed;
  }

  boolean isRevoked() {
    return revoked;
  }

  boolean isRegionClosed() {
    return regionClosed;
  }

  List<Part> parts() {
    return parts;
  }

  void add(Part part) {
    parts.add(starts.add(part.start), part);
  }

  boolean overlaps(long start, int length) {
    int last = starts.floor(start + length - 1);
    return last >= 0 && parts.get(last).end() > start;
  }

  /** Returns the part that an offset, which it {@link #covers}, lies in. */
  Part partAt(long offset) {
    return parts.get(starts.floor(offset));
  }

  /** Returns whether all of a range is lent with this right. */
  boolean covers(long offset, long length, int right) {
    long at = offset;
    long left = length;
    do {
      int index = starts.floor(at);
      Part part = index < 0 ? null : parts.get(index);
      if (part == null || at >= part.end() || !Frame.has(part.rights, right)) {
        return false;
      }
      left -= part.end() - at;
      at = part.end();
    } while (left > 0);
    return true;
  }
}
