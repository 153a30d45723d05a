package org.jfabric.api;

/**
 * Something that happened to a peer. Immutable.
 *
 * @param status how the peer's operations end; {@link Status#OK} for {@link Kind#CONNECTED}
 * @param cause a sentence, which is empty for {@link Kind#CONNECTED}
 */
public record Event(Kind kind, Endpoint endpoint, Peer peer, Status status, String cause) {
  /** A peer has at most one {@link #CONNECTED}, and then at most one of the others. */
  public enum Kind {
    /** It is linked, whichever side dialed. */
    CONNECTED,
    /** It closed or removed this endpoint, or this side did so. */
    LEFT,
    /** It died, broke the protocol, or could not be linked to. */
    FAILED
  }
}
