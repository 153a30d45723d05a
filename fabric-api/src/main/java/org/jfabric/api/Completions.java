package org.jfabric.api;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Objects;

/**
 * A reusable batch that {@link CompletionQueue#read} fills. Indexes run from 0 to the count that
 * the read returned. For one thread at a time.
 */
public final class Completions {
  /** The highest offset or claim that a completion can hold. */
  public static final long MAX_PLACE = (1L << 46) - 1;

  private static final int PLACE_SHIFT = 17;
  private static final OperationKind[] KINDS = OperationKind.values();
  private static final Status[] STATUSES = Status.values();
  private static final int CONTEXT = 0;
  private static final int TAG = 1;
  private static final int LENGTH = 2;
  private static final int DATA = 3;
  private static final int OUTCOME = 4;
  private static final int WORDS = 5;
  private static final int HAS_DATA = 1 << 16;
  private static final int MAX_CAPACITY = 1 << 24;

  private final long[] words;
  private final Peer[] sources;
  private final String[] messages;
  private int size;
  private boolean hasErrors;

  /** Makes a batch with room for {@code capacity} completions. */
  public Completions(int capacity) {
    checkArgument(
        capacity > 0 && capacity <= MAX_CAPACITY,
        "A batch cannot hold %s completions. Give a capacity from 1 to %s.",
        capacity,
        MAX_CAPACITY);
    words = new long[capacity * WORDS];
    sources = new Peer[capacity];
    messages = new String[capacity];
  }

  /** Returns the most that one read can give. */
  public int capacity() {
    return sources.length;
  }

  /** Returns how many the last read gave. */
  public int size() {
    return size;
  }

  /** Returns whether any in the batch has a status other than {@link Status#OK}. */
  public boolean hasErrors() {
    return hasErrors;
  }

  /**
   * For a program that ends at its first error.
   *
   * @throws FabricException with the first error in the batch, if it has any
   */
  public void throwIfAnyFailed() {
    for (int i = 0; hasErrors && i < size; i++) {
      if (status(i) != Status.OK) {
        throw new FabricException(describe(i));
      }
    }
  }

  /** Returns how the operation ended. */
  public Status status(int index) {
    return STATUSES[(int) word(index, OUTCOME) >> 8 & 0xff];
  }

  /** Returns a sentence with the cause of an error, or an empty string after a success. */
  public String message(int index) {
    return status(index) == Status.OK ? "" : messages[index];
  }

  /** Returns what completed. */
  public OperationKind kind(int index) {
    return KINDS[(int) word(index, OUTCOME) & 0xff];
  }

  /** Returns the context given at the post; 0 for an inject or a peer's write. */
  public long context(int index) {
    return word(index, CONTEXT);
  }

  /** Returns the other side, or {@link Peer#ANY} for an any-source receive that never matched. */
  public Peer source(int index) {
    return sources[checked(index)];
  }

  /** Returns the message's tag; 0 if it has none. */
  public long tag(int index) {
    return word(index, TAG);
  }

  /**
   * Returns the bytes moved; the message's whole length if truncated or claimed; 0 after other
   * errors, except the space used in a buffer for many messages.
   */
  public long length(int index) {
    return word(index, LENGTH);
  }

  /** Returns whether the peer sent {@link #data} along. */
  public boolean hasData(int index) {
    return (word(index, OUTCOME) & HAS_DATA) != 0;
  }

  /** Returns the 64 bits that the peer sent along; 0 if it sent none. */
  public long data(int index) {
    return hasData(index) ? word(index, DATA) : 0;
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

  private long place(int index, boolean hasOne, String what) {
    if (!hasOne) {
      throw new IllegalStateException(
          describe(index) + " has no " + what + ". Check kind() and status() first.");
    }
    return word(index, OUTCOME) >>> PLACE_SHIFT;
  }

  /** Returns the value that an atomic on an int or a long found. */
  public long fetchedLong(int index) {
    if (kind(index) != OperationKind.FETCH || status(index) != Status.OK) {
      throw new IllegalStateException(
          "Nothing was fetched by " + describe(index) + ". Check kind() and status() first.");
    }
    return word(index, DATA);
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

  /** Empties the batch. For implementations of {@link CompletionQueue}. */
  public void clear() {
    size = 0;
    hasErrors = false;
  }

  /** Appends a completion. For implementations of {@link CompletionQueue}. */
  public void add(
      OperationKind kind,
      Status status,
      String message,
      long context,
      Peer source,
      long tag,
      long length,
      boolean hasData,
      long data) {
    int index = size;
    int at = index * WORDS;
    words[at + CONTEXT] = context;
    words[at + TAG] = tag;
    words[at + LENGTH] = length;
    words[at + DATA] = data;
    words[at + OUTCOME] = kind.ordinal() | status.ordinal() << 8 | (hasData ? HAS_DATA : 0);
    if (sources[index] != source) { // Storing only what differs avoids the GC's write barrier.
      sources[index] = source;
    }
    if (status != Status.OK) {
      messages[index] = message;
      hasErrors = true;
    }
    size = index + 1;
  }

  /**
   * Gives the last completion its offset or claim. For implementations of {@link CompletionQueue}.
   */
  public void placeLast(long place) {
    words[checked(size - 1) * WORDS + OUTCOME] |= place << PLACE_SHIFT;
  }

  private long word(int index, int field) {
    return words[checked(index) * WORDS + field];
  }

  private int checked(int index) {
    return Objects.checkIndex(index, size);
  }
}
