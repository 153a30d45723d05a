package org.jfabric.api;

/** How an operation ended. {@link Completions#message} has the cause as a sentence. */
public enum Status {
  OK,
  /** The message was longer than the buffer, which holds its start. The length is the true one. */
  TRUNCATED,
  /** Ended by a cancel or an abort, by removing the peer, or by closing the endpoint. */
  CANCELLED,
  /** No link to the peer could be made. */
  UNREACHABLE,
  /** The peer answered but would not link: another secret, wire version or provider, or a limit. */
  REJECTED,
  /** The peer closed its endpoint, or removed this one. */
  PEER_CLOSED,
  /** The peer died or broke the protocol, or the link to it failed. */
  PEER_FAILED,
  /** The key was made by a domain other than the peer's, perhaps before a restart. */
  FOREIGN_KEY,
  /** The key's region has been closed. */
  STALE_KEY,
  /** The peer's domain never gave out this key. */
  INVALID_KEY,
  /** The access does not lie inside the key's region. */
  OUT_OF_BOUNDS,
  /** The key's region lacks the {@link Access} right. */
  ACCESS_DENIED,
  /** An atomic's address is not a multiple of its size. */
  MISALIGNED,
  /** The receive had matched a message whose send was then aborted. The buffer may hold a part. */
  RETRACTED,
  /**
   * It was aborted after it had left, and may still take effect: a write in whole or in part, an
   * atomic, or a send of which every byte had left.
   */
  IN_DOUBT,
  /**
   * A mapped file, here or at the peer, had no page for the operation: it was truncated, or its
   * disk is full. The range that the operation was to fill holds no usable bytes. The message of
   * such a receive waits for the next one.
   */
  FILE_ERROR
}
