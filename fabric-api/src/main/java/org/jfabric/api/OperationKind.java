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
  REMOTE_WRITE
}
