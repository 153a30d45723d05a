package org.jfabric.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a reliable, ordered, bounded stream of frames to one peer.
 *
 * <p>To set one up, the engine swaps the two ends' {@link #name}s and calls {@link #connect} on
 * both. It polls an end once that has connected, and claims once both have. An exception from any
 * method fails this link alone, and its message becomes the cause that the application sees. It is
 * called from one thread at a time, as its {@link Transport} is.
 */
public interface Link {
  /** The least that {@link #maxFrameBytes} may be. */
  int MIN_FRAME_BYTES = 512;

  /** The longest {@link #name}. */
  int MAX_NAME_BYTES = 32 * 1024;

  /** Returns what the other end needs to reach this one: a path, a worker address, a queue pair. */
  default byte[] name() {
    return new byte[0];
  }

  /** Joins the end that has this name. What cannot finish at once goes on in {@link #poll}. */
  default void connect(byte[] name) throws IOException {}

  /** Returns the longest frame that can be claimed. It may grow, but never shrinks. */
  int maxFrameBytes();

  /**
   * Returns a direct buffer with room for a frame of 1 or more bytes at its position, or null while
   * the link is full. The engine writes there without moving the position, and then commits.
   */
  @Nullable ByteBuffer claim(int length) throws IOException;

  /** Appends the claimed frame to the stream. It may wait for {@link #flush}. */
  void commit() throws IOException;

  /** Pushes out what was committed. Returns false if some is left, to be called again. */
  boolean flush() throws IOException;

  /**
   * Hands a bounded number of arrived frames to {@link LinkContext#onFrame}, and returns whether
   * anything moved. Throws if the other end is gone, but only after the frames that came before.
   */
  boolean poll() throws IOException;

  /**
   * Prepares to sleep. Makes sure that a {@link LinkContext#watch}ed channel becomes ready when a
   * frame arrives, and when room frees up after a refused claim or an unfinished flush. Returns
   * true if {@link #poll} has work that would not make it ready.
   */
  boolean arm() throws IOException;

  /**
   * Tells that the link is being polled without sleeps, so it may undo what {@link #arm} did. That
   * is called again before the next sleep.
   */
  default void disarm() throws IOException {}

  /**
   * Returns a number that grows whenever bytes arrive, be they only part of a frame or a payload,
   * so that a slow link is not taken for a silent one. While it is 0, any poll that moves something
   * in the middle of a payload counts.
   */
  default long intake() {
    return 0;
  }

  /**
   * Returns whether all that was flushed is known to be at the other end, which can poll it even
   * after this end has closed. That lets a close succeed although the peer is paused. It is asked,
   * a few times, when the linger has run out; nothing is claimed after the first call.
   */
  default boolean hasDelivered() throws IOException {
    return false;
  }

  /** Returns the bulk path, if the provider declares it. */
  default @Nullable BulkPath bulk() {
    return null;
  }

  /** Returns the one-sided path, if this link has one. */
  default @Nullable OneSidedPath oneSided() {
    return null;
  }

  /**
   * Frees everything, without flushing. Called once, also if the link never connected. From its
   * return on, nothing touches the memory of a transfer, the peer reaches no loan through this
   * link, and nothing calls the context.
   */
  void close() throws IOException;
}
