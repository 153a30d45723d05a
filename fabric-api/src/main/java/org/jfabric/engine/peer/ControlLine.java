package org.jfabric.engine.peer;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.EOFException;
import org.jfabric.api.Peer;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Switchboard;
import org.jspecify.annotations.Nullable;

/**
 * A link's control connection, over which each side asks what the other has taken in, and tells it
 * why the link has ended.
 */
final class ControlLine {
  private final Switchboard.@Nullable Line line;
  private @Nullable Throwable failure;
  private @Nullable String peersCause;
  private Runnable onHangUp = () -> {};
  private boolean explained;
  private boolean lost;
  private boolean cutOff;
  private boolean peerIsEnding;
  private long questions;
  private long reports;
  private long peersIntake;

  /** A link to the endpoint itself has no connection. */
  ControlLine(Switchboard.@Nullable Line line) {
    this.line = line;
  }

  /** Returns whether the peer can still say something. */
  boolean isOpen() {
    return line != null && !lost;
  }

  /** Hears that the network has ended the connection, which says nothing of the peer. */
  void onCutOff() {
    lost = true;
    cutOff = true;
  }

  boolean isCutOff() {
    return cutOff;
  }

  void onLost(@Nullable String toldByPeer) {
    lost = true;
    peersCause = toldByPeer;
  }

  /** Asks the peer, if it can still hear, and returns the question's number. */
  @CanIgnoreReturnValue
  long ask(Switchboard.Question question) {
    if (line != null && !lost) {
      line.ask(question);
    }
    return ++questions;
  }

  boolean hasAnswered(long question) {
    return reports >= question;
  }

  boolean isUnacknowledged() {
    return line != null && line.isUnacknowledged();
  }

  void onReport(long intake) {
    reports++;
    peersIntake = intake;
  }

  /** Returns a number that changes when the peer reports that something has come. */
  long peersIntake() {
    return peersIntake;
  }

  void onPeerEnding() {
    peerIsEnding = true;
  }

  /** Returns whether the peer is closing, exiting or removing this side. */
  boolean isPeerEnding() {
    return peerIsEnding;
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

  void onHangUp(Runnable action) {
    onHangUp = action;
  }

  void hangUp() {
    onHangUp.run();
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
