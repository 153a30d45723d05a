package org.jfabric.api;

/** What a completion is for. */
public enum OperationKind {
  SEND,
  RECEIVE,
  READ,
  WRITE,
  /** An atomic that fetches nothing. */
  ATOMIC,
  /** An atomic whose completion has the value from before it. */
  FETCH,
  FLUSH,
  /** A peer's write into this domain's memory. */
  REMOTE_WRITE,
  /** One message in a buffer that takes many. The buffer itself ends as a {@link #RECEIVE}. */
  MESSAGE,
  /** A message that has been reserved, and still needs a buffer. */
  CLAIM;

  /** Returns whether it is posted to take messages, or is one of them. */
  public boolean isReceive() {
    return this == RECEIVE || this == MESSAGE || this == CLAIM;
  }
}
