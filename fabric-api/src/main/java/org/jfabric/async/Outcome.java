package org.jfabric.async;

import org.jfabric.api.Completions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;

/**
 * What a successful operation tells. Immutable.
 *
 * @param peer the other side
 * @param data the 64 bits that the peer sent along, or the value that an atomic found; else 0
 */
public record Outcome(Peer peer, long tag, long length, long data) {
  /** Returns the value that an atomic on a float or a double found. */
  public double fetchedDouble() {
    return Double.longBitsToDouble(data);
  }

  static Outcome of(Completions batch, int index) {
    return new Outcome(
        batch.source(index),
        batch.tag(index),
        batch.length(index),
        batch.kind(index) == OperationKind.FETCH ? batch.fetchedLong(index) : batch.data(index));
  }
}
