package org.jfabric.api;

import static com.google.common.base.Preconditions.checkArgument;

import org.jfabric.format.CompletionList;

/**
 * A reusable batch that {@link CompletionQueue#read} fills. Indexes run from 0 to the count that
 * the read returned. For one thread at a time.
 */
public final class Completions {
  private static final OperationKind[] KINDS = OperationKind.values();
  private static final Status[] STATUSES = Status.values();
  private static final int MAX_CAPACITY = 1 << 24;

  /** The engine reads this field by its name, and fills the list. */
  private final CompletionList<Peer> list;

  /** Makes a batch with room for {@code capacity} completions. */
  public Completions(int capacity) {
    checkArgument(
        capacity > 0 && capacity <= MAX_CAPACITY,
        "A batch cannot hold %s completions. Give a capacity from 1 to %s.",
        capacity,
        MAX_CAPACITY);
    list = new CompletionList<>(capacity);
  }

  /** Returns the most that one read can give. */
  public int capacity() {
    return list.capacity();
  }

  /** Returns how many the last read gave. */
  public int size() {
    return list.size();
  }

  /** Returns whether any in the batch has a status other than {@link Status#OK}. */
  public boolean hasErrors() {
    return list.hasErrors();
  }

  /**
   * For a program that ends at its first error.
   *
   * @throws FabricException with the first error in the batch, if it has any
   */
  public void throwIfAnyFailed() {
    for (int i = 0; hasErrors() && i < size(); i++) {
      if (status(i) != Status.OK) {
        throw new FabricException(describe(i));
      }
    }
  }

  /** Returns how the operation ended. */
  public Status status(int index) {
    return STATUSES[list.status(index)];
  }

  /** Returns a sentence with the cause of an error, or an empty string after a success. */
  public String message(int index) {
    return list.message(index);
  }

  /** Returns what completed. */
  public OperationKind kind(int index) {
    return KINDS[list.kind(index)];
  }

  /** Returns the context given at the post; 0 for an inject or a peer's write. */
  public long context(int index) {
    return list.context(index);
  }

  /** Returns the other side, or {@link Peer#ANY} for an any-source receive that never matched. */
  public Peer source(int index) {
    return list.source(index);
  }

  /** Returns the message's tag; 0 if it has none. */
  public long tag(int index) {
    return list.tag(index);
  }

  /**
   * Returns the bytes moved; the message's whole length if truncated or claimed; 0 after other
   * errors, except the space used in a buffer for many messages.
   */
  public long length(int index) {
    return list.length(index);
  }

  /** Returns whether the peer sent {@link #data} along. */
  public boolean hasData(int index) {
    return list.hasData(index);
  }

  /** Returns the 64 bits that the peer sent along; 0 if it sent none. */
  public long data(int index) {
    return hasData(index) ? list.data(index) : 0;
  }

  /** Returns where in its region a {@link OperationKind#MESSAGE} lies. */
  public long offset(int index) {
    return place(index, kind(index) == OperationKind.MESSAGE, "offset");
  }

  /**
   * Returns what a successful {@link OperationKind#CLAIM} gives {@link Endpoint#receiveClaimed}.
   */
  public long claim(int index) {
    return place(index, kind(index) == OperationKind.CLAIM && status(index) == Status.OK, "claim");
  }

  /** Returns the message that a receive {@link Operation#intoArray into an array} has taken. */
  public byte[] bytes(int index) {
    byte[] array = list.array(index);
    if (array == null) {
      throw new IllegalStateException(
          describe(index) + " has no array. Post it with intoArray(), and check status() first.");
    }
    return array;
  }

  private long place(int index, boolean hasOne, String what) {
    if (!hasOne) {
      throw new IllegalStateException(
          describe(index) + " has no " + what + ". Check kind() and status() first.");
    }
    return list.place(index);
  }

  /** Returns the value that an atomic on an int or a long found. */
  public long fetchedLong(int index) {
    if (kind(index) != OperationKind.FETCH || status(index) != Status.OK) {
      throw new IllegalStateException(
          "Nothing was fetched by " + describe(index) + ". Check kind() and status() first.");
    }
    return list.data(index);
  }

  /** Returns the value that an atomic on a float or a double found. */
  public double fetchedDouble(int index) {
    return Double.longBitsToDouble(fetchedLong(index));
  }

  /** Returns one completion as a line for a log. */
  public String describe(int index) {
    return (kind(index)
            + " "
            + status(index)
            + " (context "
            + context(index)
            + ", tag "
            + tag(index)
            + ", "
            + length(index)
            + " bytes, "
            + source(index)
            + ") "
            + message(index))
        .strip();
  }
}
