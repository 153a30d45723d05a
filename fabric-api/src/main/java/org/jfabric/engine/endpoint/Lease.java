package org.jfabric.engine.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jfabric.engine.wire.Frame;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** The parts of one key's region that a peer has opened to this side's device. */
final class Lease {
  record Part(long start, int length, int rights, OneSidedPath.Borrowed memory) {
    long end() {
      return start + length;
    }
  }

  final long keyDomain;
  final long keyHandle;
  final long keySecret;
  final List<Part> parts = new ArrayList<>(1);
  private final SortedOffsets starts = new SortedOffsets();

  /** The next in its bucket of the {@link Borrower}. */
  @Nullable Lease next;

  /** The transfers under way, and the operation that is being started. */
  int users;

  boolean revoked;
  boolean regionClosed;

  Lease(long keyDomain, long keyHandle, long keySecret) {
    this.keyDomain = keyDomain;
    this.keyHandle = keyHandle;
    this.keySecret = keySecret;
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
