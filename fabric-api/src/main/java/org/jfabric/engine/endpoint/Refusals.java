package org.jfabric.engine.endpoint;

import java.util.List;
import org.jfabric.api.Access;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.wire.Protocol;

/** The ways in which a target can answer a one-sided request: their wire codes and their words. */
final class Refusals {
  private static final List<Status> BY_CODE =
      List.of(
          Status.OK,
          Status.FOREIGN_KEY,
          Status.STALE_KEY,
          Status.INVALID_KEY,
          Status.OUT_OF_BOUNDS,
          Status.ACCESS_DENIED,
          Status.MISALIGNED);

  private Refusals() {}

  static int code(Status status) {
    return status == Status.OK ? 0 : BY_CODE.indexOf(status);
  }

  static Status status(int code) {
    Protocol.require(code >= 0 && code < BY_CODE.size(), "an unknown status");
    return BY_CODE.get(code);
  }

  static String explain(Status status, OperationKind kind, Peer target) {
    Access needed =
        kind == OperationKind.READ
            ? Access.REMOTE_READ
            : kind == OperationKind.WRITE ? Access.REMOTE_WRITE : Access.REMOTE_ATOMIC;
    return target
        + " refused the access: "
        + switch (status) {
          case FOREIGN_KEY ->
              "the key is another domain's, or from before a restart. Use a key that this peer"
                  + " made.";
          case STALE_KEY -> "the key's region has been closed. Ask its owner for a new key.";
          case OUT_OF_BOUNDS ->
              "it does not lie inside the region. Keep it between 0 and the key's size().";
          case ACCESS_DENIED ->
              "the region lacks Access."
                  + needed
                  + ". Its owner must make it, or a window, with that right.";
          case MISALIGNED ->
              "an atomic's address must be a multiple of its size. Change the offset.";
          default ->
              "its domain never gave out this key. Get the key again from the region's owner.";
        };
  }
}
