package org.jfabric.format;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Completions in order, as a queue holds them and as a reader's batch does. Each has five words,
 * beside its source of type {@code S} and its message. The first word is:
 *
 * <pre>
 * 0      8        16         17      63
 * | kind | status | has data | place |
 * </pre>
 *
 * The kind and the status are ordinals, which never leave the process. Status 0 is a success.
 */
public final class CompletionList<S> {
  /** The highest offset or claim that a completion can hold. */
  public static final long MAX_PLACE = (1L << 46) - 1;

  private static final int OUTCOME = 0;
  private static final int CONTEXT = 1;
  private static final int TAG = 2;
  private static final int LENGTH = 3;
  private static final int DATA = 4;
  private static final int WORDS = 5;
  private static final int STATUS_SHIFT = 8;
  private static final int HAS_DATA = 1 << 16;
  private static final int PLACE_SHIFT = 17;

  private long[] words;
  private Object[] sources;

  /** An error's message, or an array receive's array. */
  private Object[] details;

  private int head;
  private int size;
  private boolean hasErrors;
  private int arrays;

  public CompletionList(int capacity) {
    words = new long[capacity * WORDS];
    sources = new Object[capacity];
    details = new Object[capacity];
  }

  public int capacity() {
    return sources.length;
  }

  public int size() {
    return size;
  }

  /** Returns whether an error has been added since it was cleared. */
  public boolean hasErrors() {
    return hasErrors;
  }

  public void clear() {
    if (arrays > 0) {
      Arrays.fill(details, head, head + size, "");
      arrays = 0;
    }
    size = 0;
    hasErrors = false;
  }

  /** Appends a completion, for which there must be room. */
  public void add(
      int kind,
      int status,
      String message,
      long context,
      S source,
      long tag,
      long length,
      boolean hasData,
      long data) {
    append(
        kind | status << STATUS_SHIFT | (hasData ? HAS_DATA : 0),
        message,
        context,
        source,
        tag,
        length,
        data);
  }

  private void append(
      long outcome, String message, long context, Object source, long tag, long length, long data) {
    int slot = head + size;
    int at = slot * WORDS;
    words[at + OUTCOME] = outcome;
    words[at + CONTEXT] = context;
    words[at + TAG] = tag;
    words[at + LENGTH] = length;
    words[at + DATA] = data;
    if (sources[slot] != source) { // Storing only what differs avoids the GC's write barrier.
      sources[slot] = source;
    }
    if (statusOf(outcome) != 0) {
      details[slot] = message;
      hasErrors = true;
    }
    size++;
  }

  /** Gives the last completion its offset or claim. */
  public void placeLast(long place) {
    words[slot(size - 1) * WORDS + OUTCOME] |= place << PLACE_SHIFT;
  }

  /** Gives the last completion its array. */
  public void attachToLast(byte[] array) {
    details[slot(size - 1)] = array;
    arrays++;
  }

  /** Moves the first completion to a list that has room. */
  public void moveFirstTo(CompletionList<S> other) {
    int at = head * WORDS;
    long outcome = words[at + OUTCOME];
    other.append(
        outcome,
        statusOf(outcome) == 0 ? "" : (String) details[head],
        words[at + CONTEXT],
        sources[head],
        words[at + TAG],
        words[at + LENGTH],
        words[at + DATA]);
    if (arrays > 0 && details[head] instanceof byte[] array) {
      other.attachToLast(array);
      details[head] = "";
      arrays--;
    }
    // Starting over when empty keeps a busy queue within a few cache lines.
    head = --size == 0 ? 0 : head + 1;
  }

  public boolean hasRoom(int count) {
    return head + size + count <= sources.length;
  }

  /** Makes sure that this many can be added. */
  public void makeRoom(int count) {
    if (!hasRoom(count)) {
      moveToFront(2 * (size + count));
    }
  }

  private void moveToFront(int wanted) {
    boolean grows = wanted > sources.length;
    long[] newWords = grows ? new long[wanted * WORDS] : words;
    Object[] newSources = grows ? new Object[wanted] : sources;
    Object[] newDetails = grows ? new Object[wanted] : details;
    System.arraycopy(words, head * WORDS, newWords, 0, size * WORDS);
    System.arraycopy(sources, head, newSources, 0, size);
    System.arraycopy(details, head, newDetails, 0, size);
    Arrays.fill(newDetails, size, head + size, "");
    words = newWords;
    sources = newSources;
    details = newDetails;
    head = 0;
  }

  public int kind(int index) {
    return (int) word(index, OUTCOME) & 0xff;
  }

  public int status(int index) {
    return statusOf(word(index, OUTCOME));
  }

  public boolean hasData(int index) {
    return (word(index, OUTCOME) & HAS_DATA) != 0;
  }

  public long place(int index) {
    return word(index, OUTCOME) >>> PLACE_SHIFT;
  }

  public String message(int index) {
    return status(index) == 0 ? "" : (String) details[slot(index)];
  }

  public byte @Nullable [] array(int index) {
    return details[slot(index)] instanceof byte[] array ? array : null;
  }

  public long context(int index) {
    return word(index, CONTEXT);
  }

  @SuppressWarnings("unchecked") // Only sources are added.
  public S source(int index) {
    return (S) sources[slot(index)];
  }

  public long tag(int index) {
    return word(index, TAG);
  }

  public long length(int index) {
    return word(index, LENGTH);
  }

  public long data(int index) {
    return word(index, DATA);
  }

  private static int statusOf(long outcome) {
    return (int) outcome >> STATUS_SHIFT & 0xff;
  }

  private long word(int index, int field) {
    return words[slot(index) * WORDS + field];
  }

  private int slot(int index) {
    return head + Objects.checkIndex(index, size);
  }
}
