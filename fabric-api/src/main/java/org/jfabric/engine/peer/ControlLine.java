package org.jfabric.engine.peer;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import org.jfabric.api.Peer;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Switchboard;
import org.jspecify.annotations.Nullable;

/** A link's control connection, over which each side tells the other why the link has ended. */
final class ControlLine {
  private final Switchboard.@Nullable Line line;
  private @Nullable Throwable failure;
  private @Nullable String peersCause;
  private boolean explained;
  private boolean lost;

  /** A link to the endpoint itself has no connection. */
  ControlLine(Switchboard.@Nullable Line line) {
    this.line = line;
  }

  /** Returns whether the peer can still say something. */
  boolean isOpen() {
    return line != null && !lost;
  }

  void onLost(@Nullable String toldByPeer) {
    lost = true;
    peersCause = toldByPeer;
  }

  void onLinkFailed(Throwable cause) {
    failure = cause;
  }

  void explain(String cause) {
    if (line != null && !lost && !explained) {
      line.explain(cause);
      explained = true;
    }
  }

  void hangUp() {
    if (line != null) {
      line.hangUp();
    }
  }

  /** Returns what this side has seen of a failed link, with what the peer has said of it. */
  String describeFailure(Peer peer) {
    String seen =
        "The link to " + peer + " failed: " + Closing.describe(requireNonNull(failure)) + ".";
    if (peersCause != null) {
      return seen + " It says: " + peersCause;
    }
    return lost && failure instanceof EOFException
        ? seen + " Its process has probably died, or the network is cut."
        : seen;
  }
}
