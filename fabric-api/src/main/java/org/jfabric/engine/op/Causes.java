package org.jfabric.engine.op;

import org.jfabric.api.Access;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.offheap.FileFaults;

/** The sentences that go with the ways in which one operation can fail alone. */
final class Causes {
  private Causes() {}

  static String truncation(long length, long room) {
    return "The message has "
        + length
        + " bytes and the buffer only "
        + room
        + ". Post a larger buffer.";
  }

  static String explain(Status status, OperationKind kind, Peer peer) {
    return switch (status) {
      case CANCELLED -> "The operation was aborted.";
      case IN_DOUBT ->
          "The operation was aborted after it had left, and may still take effect at "
              + peer
              + "."
              + (kind == OperationKind.SEND ? "" : " Flush to wait until that is settled.");
      case RETRACTED -> peer + " aborted the send of this message. Post another receive.";
      case FILE_ERROR ->
          (kind == OperationKind.READ || kind == OperationKind.WRITE
                  ? "A region, here or at " + peer + ", cannot be accessed: "
                  : "The region cannot be accessed: ")
              + FileFaults.EXPLANATION;
      default -> peer + " refused the access: " + refusal(status, kind);
    };
  }

  private static String refusal(Status status, OperationKind kind) {
    Access needed =
        kind == OperationKind.READ
            ? Access.REMOTE_READ
            : kind == OperationKind.WRITE ? Access.REMOTE_WRITE : Access.REMOTE_ATOMIC;
    return switch (status) {
      case FOREIGN_KEY ->
          "the key is another domain's, or from before a restart. Use a key that this peer made.";
      case STALE_KEY -> "the key's region has been closed. Ask its owner for a new key.";
      case OUT_OF_BOUNDS ->
          "it does not lie inside the region. Keep it between 0 and the key's size().";
      case ACCESS_DENIED ->
          "the region lacks Access."
              + needed
              + ". Its owner must make it, or a window, with that right.";
      case MISALIGNED -> "an atomic's address must be a multiple of its size. Change the offset.";
      default -> "its domain never gave out this key. Get the key again from the region's owner.";
    };
  }
}
