package org.jfabric.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A link's optional way to move a payload straight between regions. A payload follows a frame, and
 * keeps its place in the stream. At most one is under way in each direction. It is called from one
 * thread at a time, as its {@link Transport} is.
 */
public interface BulkPath {
  /** The longest payload. The engine cuts longer transfers, so that other frames get a turn. */
  int MAX_BYTES = 1 << 20;

  /** Memory that a transport has prepared for transfers. */
  interface Registration {
    /** Undoes the preparation. Called once, when no transfer uses it. */
    default void close() throws IOException {}
  }

  /** Returns the shortest payload that is worth this path. */
  int minBytes();

  /**
   * Returns whether long messages should take this path ahead of their match. That saves a round
   * trip, and costs two copies if no receive is posted.
   */
  default boolean sendsAhead() {
    return false;
  }

  /**
   * Prepares a direct buffer, perhaps read-only, for all links of this transport. The position and
   * the limit are the provider's to change. Returns null for memory that the device refuses, which
   * the engine then copies.
   */
  @Nullable Registration register(ByteBuffer memory) throws IOException;

  /**
   * As {@link #register}, for a mapped file that is to be sent. Any of its pages can be missing,
   * and a processor that touches one in native code kills the JVM. A link that takes such memory
   * sends zeros for what it cannot read, and says so in {@link #sentZeros}. It accepts no further
   * claim until it has reported that payload.
   */
  default @Nullable Registration registerFile(ByteBuffer memory) throws IOException {
    return null;
  }

  /** Returns whether a file failed in the payload that {@link LinkContext#onBulkSent} reports. */
  default boolean sentZeros() {
    return false;
  }

  /**
   * As {@link #register}, for a heap buffer, which serves one payload when direct memory has run
   * out. Its registration is not closed.
   */
  default @Nullable Registration registerHeap(ByteBuffer memory) throws IOException {
    return null;
  }

  /**
   * Commits the claimed frame, in place of {@link Link#commit}, with a payload behind it. Reports
   * {@link LinkContext#onBulkSent} when the memory is no longer needed.
   */
  void commit(Registration memory, int offset, int length) throws IOException;

  /**
   * Says where the payload behind the current frame goes; called inside {@link
   * LinkContext#onFrame}. After that call returns, the link fills the memory and reports {@link
   * LinkContext#onBulkReceived}, before any further frame.
   */
  void receive(Registration memory, int offset, int length) throws IOException;

  /**
   * Takes the rest of the payload that is being sent from other memory, which holds a copy of all
   * of it from this offset on. Returns false if a device has the first memory; an abort then waits
   * for {@link LinkContext#onBulkSent}. After true, the first memory is not read again.
   */
  default boolean redirectSend(Registration copy, int offset) throws IOException {
    return false;
  }

  /**
   * As {@link #redirectSend}, for the payload that is being received. The other memory holds a copy
   * of what has arrived, and each further byte goes to its place counted from this offset.
   */
  default boolean redirectReceive(Registration copy, int offset) throws IOException {
    return false;
  }
}
