package org.jfabric.engine.queue;

import java.util.Arrays;
import org.jfabric.api.Completions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;

/** A growing first-in, first-out store of completions. The endpoints' budgets bound it. */
final class CompletionRing {
  private static final OperationKind[] KINDS = OperationKind.values();
  private static final Status[] STATUSES = Status.values();
  private static final int WORDS = 5;
  private static final int HAS_DATA = 1 << 16;

  private static final int PLACE_SHIFT = 17;

  private long[] words = new long[256 * WORDS];
  private Peer[] sources = new Peer[256];
  private String[] messages = new String[256];
  private int head;
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  int size() {
    return size;
  }

  void add(
      OperationKind kind,
      Status status,
      String message,
      long context,
      Peer source,
      long tag,
      long length,
      boolean hasData,
      long data) {
    if (size == sources.length) {
      grow();
    }
    int slot = (head + size) & (sources.length - 1);
    int at = slot * WORDS;
    words[at] = kind.ordinal() | status.ordinal() << 8 | (hasData ? HAS_DATA : 0);
    words[at + 1] = context;
    words[at + 2] = tag;
    words[at + 3] = length;
    words[at + 4] = data;
    if (sources[slot] != source) { // Storing only what differs avoids the GC's write barrier.
      sources[slot] = source;
    }
    if (status != Status.OK) {
      messages[slot] = message;
    }
    size++;
  }

  void placeLast(long place) {
    words[((head + size - 1) & (sources.length - 1)) * WORDS] |= place << PLACE_SHIFT;
  }

  void makeRoom(int count) {
    while (size + count > sources.length) {
      grow();
    }
  }

  Peer oldestSource() {
    return sources[head];
  }

  /** Moves the oldest completion into the batch, and returns its kind. */
  OperationKind moveOldest(Completions into) {
    int slot = head;
    int at = slot * WORDS;
    int outcome = (int) words[at];
    OperationKind kind = KINDS[outcome & 0xff];
    Status status = STATUSES[outcome >> 8 & 0xff];
    into.add(
        kind,
        status,
        status == Status.OK ? "" : messages[slot],
        words[at + 1],
        sources[slot],
        words[at + 2],
        words[at + 3],
        (outcome & HAS_DATA) != 0,
        words[at + 4]);
    if (words[at] >>> PLACE_SHIFT != 0) {
      into.placeLast(words[at] >>> PLACE_SHIFT);
    }
    // Starting over when empty keeps a busy queue within a few cache lines.
    head = --size == 0 ? 0 : (slot + 1) & (sources.length - 1);
    return kind;
  }

  /** Doubles the ring, moving the part that had wrapped around to behind the rest. */
  private void grow() {
    int old = sources.length;
    long[] moreWords = Arrays.copyOf(words, 2 * old * WORDS);
    Peer[] moreSources = Arrays.copyOf(sources, 2 * old);
    String[] moreMessages = Arrays.copyOf(messages, 2 * old);
    System.arraycopy(words, 0, moreWords, old * WORDS, head * WORDS);
    System.arraycopy(sources, 0, moreSources, old, head);
    System.arraycopy(messages, 0, moreMessages, old, head);
    words = moreWords;
    sources = moreSources;
    messages = moreMessages;
  }
}
