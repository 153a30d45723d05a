package org.jfabric.engine.peer;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import java.io.EOFException;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Dial;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.log.Log;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.session.Session;
import org.jfabric.engine.wire.Violation;

/** How a peer ends, with a goodbye or without, and what becomes of its operations. */
public final class Teardown {
  /** How long a failed link's peer has to say why. It mostly does within a round trip. */
  private static final Duration WAIT_FOR_CAUSE = Duration.ofSeconds(1);

  /** How long a link must be silent, after its peer has gone, to count as drained. */
  private static final Duration QUIET = Duration.ofMillis(100);

  private final PeerTable table;
  private final Completer completer;
  private final WaitingReceives waiting;
  private final MessageStore messages;
  private final Announcer announcer;
  private final Timers timers;
  private final Duration linger;
  private final List<String> losses = new ArrayList<>();

  public Teardown(
      PeerTable table,
      Completer completer,
      WaitingReceives waiting,
      MessageStore messages,
      Announcer announcer,
      Timers timers,
      Duration linger) {
    this.table = table;
    this.completer = completer;
    this.waiting = waiting;
    this.messages = messages;
    this.announcer = announcer;
    this.timers = timers;
    this.linger = linger;
  }

  /** Cancels an operation that has not started. */
  public void cancel(Op op, String message) {
    waiting.withdraw(op);
    completer.fail(op, Status.CANCELLED, message);
  }

  /**
   * Takes no more posts, cancels the receives, and says goodbye to every peer. It can be resumed.
   */
  public void leaveAll(String message) {
    table.beginClosing();
    waiting.all().forEach(op -> cancel(op, message));
    for (RemotePeer peer : List.copyOf(table.present())) {
      if (!peer.hasEnded() || (peer.state() == RemotePeer.State.LEAVING && !peer.hasDeadline())) {
        leave(peer, message);
      }
    }
    messages.dropAllUnexpected();
  }

  void remove(RemotePeer peer) {
    messages.dropUnexpected(peer);
    String message = peer + " was removed from the address vector.";
    if (peer.state() == RemotePeer.State.LINKED) {
      table.unlist(peer);
      leave(peer, message);
    } else if (!peer.hasEnded()) {
      end(peer, Status.CANCELLED, message);
    }
  }

  /** Cancels what has not started, except injects, which their caller takes as sent. */
  private void leave(RemotePeer peer, String message) {
    Session session = peer.session();
    if (session != null && session.link().isClosed()) {
      endWithFailure(peer);
      return;
    }
    table.markLeaving(peer);
    peer.setEnd(Status.CANCELLED, message);
    waiting.indexRecent();
    boolean afterLostWrite = false;
    for (Op op : peer.ops().all()) {
      if (op.stage() == Stage.FREE || (op.has(Op.INJECT) && (!afterLostWrite || op.hasStarted()))) {
        continue;
      }
      afterLostWrite |=
          op.changesMemory() && (op.stage() == Stage.PENDING || op.stage() == Stage.SENDING);
      if (op.hasStarted()) {
        peer.ops().dequeue(op);
      } else {
        cancel(op, message);
      }
    }
    if (session != null) {
      session.scheduler().leave();
    } else if (!peer.ops().hasQueued()) {
      end(peer, Status.CANCELLED, message);
      return;
    }
    linger(peer, Delivery.ofAll(peer, linger), linger.isZero() ? linger : Delivery.STEP);
  }

  /** The peer mostly answers the goodbye, by closing its link, before the first step. */
  private void linger(RemotePeer peer, Delivery delivery, Duration delay) {
    peer.setDeadline(timers.later(delay, () -> onLingerStep(peer, delivery)));
  }

  private void onLingerStep(RemotePeer peer, Delivery delivery) {
    delivery.step();
    Session session = peer.session();
    if (peer.isFinished() || (session != null && session.link().isClosed())) {
      return;
    }
    if (session != null
        && delivery.hasWaitedForPeer()
        && !peer.ops().hasInjects()
        && mayLose(peer)) {
      session.confirmByProvider();
    }
    if (mayLose(peer) ? delivery.isOverdue() : delivery.hasLingered()) {
      abandon(
          peer,
          (session == null ? "no link to it came about" : "it took nothing more")
              + " within the option "
              + EndpointOptions.LINGER
              + ". Check that it runs and receives, or raise that option");
    } else {
      linger(peer, delivery, Delivery.STEP);
    }
  }

  /** Returns whether a peer that this side is leaving still wants something that it may lack. */
  private static boolean mayLose(RemotePeer peer) {
    Session session = peer.session();
    ControlLine line = peer.line();
    return peer.state() == RemotePeer.State.LEAVING
        && (session == null || !session.hasHeardGoodbye())
        && (line == null || !line.isPeerEnding())
        && Delivery.isInDoubt(peer);
  }

  /** Ends a peer that this side is leaving, although it has not answered the goodbye. */
  private void abandon(RemotePeer peer, String why) {
    noteLoss(peer, why);
    drop(peer, peer.endStatus(), peer.endMessage());
  }

  private void noteLoss(RemotePeer peer, String why) {
    if (mayLose(peer)) {
      String loss =
          "The last messages to "
              + peer
              + " may be lost: "
              + CharMatcher.is('.').trimTrailingFrom(why)
              + ".";
      if (table.isClosing()) {
        losses.add(loss);
      } else {
        Log.write(Level.WARNING, loss); // A removal does not wait, so there is nobody to throw to.
      }
    }
  }

  /** Returns, once, a sentence for each peer to which the close could not deliver everything. */
  public List<String> takeLosses() {
    List<String> taken = List.copyOf(losses);
    losses.clear();
    return taken;
  }

  /** Starts to see through what has been sent so far, and leaves the peers as they are. */
  public List<Delivery> deliverAll() {
    return table.present().stream()
        .filter(Delivery::isInDoubt)
        .map(peer -> Delivery.ofPostedSoFar(peer, linger))
        .toList();
  }

  /** Hears that a peer's link has been silent for too long. */
  void onSilent(RemotePeer peer, String why) {
    noteLoss(peer, why);
    drop(peer, Status.PEER_FAILED, "The link to " + peer + " failed: " + why + ".");
  }

  /** Hears that a peer's link has failed and has been drained. */
  void onBroken(RemotePeer peer, Throwable cause) {
    Session session = peer.session();
    ControlLine line = peer.line();
    if (session != null && line != null && line.isOpen() && mayLose(peer)) {
      // A peer that has heard the goodbye, or has died, hangs up as well.
      session.close();
      String why = "its link failed (" + Closing.describe(cause) + "). Check the network to it";
      peer.setDeadline(
          timers.later(Collections.max(List.of(linger, WAIT_FOR_CAUSE)), () -> abandon(peer, why)));
    } else if (session == null || line == null || peer.hasEnded()) {
      end(peer, peer.endStatus(), peer.endMessage());
    } else if (session.hasHeardGoodbye()) {
      end(peer, Status.PEER_CLOSED, peer + " has closed its endpoint, or removed this one.");
    } else if (cause instanceof Violation) {
      drop(
          peer,
          Status.PEER_FAILED,
          peer + " broke the protocol and was dropped: it sent " + cause.getMessage() + ".");
    } else {
      line.onLinkFailed(cause);
      line.explain(line.describeFailure(peer));
      if (line.isOpen() && cause instanceof IOException) {
        // The peer may have dropped the link, and its word comes another way than the link's end.
        session.close();
        peer.setDeadline(timers.later(WAIT_FOR_CAUSE, () -> endWithFailure(peer)));
      } else {
        endWithFailure(peer);
      }
    }
  }

  /** Hears that a session's control connection has ended. */
  void onLineLost(RemotePeer peer, Session session, String cause, boolean toldByPeer) {
    if (peer.session() != session) {
      return;
    }
    requireNonNull(peer.line()).onLost(toldByPeer ? cause : null);
    if (toldByPeer) {
      noteLoss(peer, "it dropped the link, and says: " + cause);
    }
    if (session.link().isClosed()) {
      endWithFailure(peer);
    } else {
      drainThenFail(
          peer, session, new EOFException(toldByPeer ? "it dropped the link" : cause), -1);
    }
  }

  /** A peer that dies with a question unread resets its control connection, and says no more. */
  void onLineReset(RemotePeer peer, Session session) {
    if (peer.session() == session && session.link().isClosed()) {
      endWithFailure(peer);
    }
  }

  /** What the peer sent before it went may still be in the link, and is not to be lost. */
  private void drainThenFail(
      RemotePeer peer, Session session, IOException cause, long arrivalsBefore) {
    GuardedLink link = session.link();
    session.scheduler().mute();
    link.pollNow();
    long arrivals = link.arrivals();
    if (link.isClosed()) {
      return;
    }
    if (peer.hasEnded() || arrivals == arrivalsBefore) {
      link.breakOutput(cause);
      link.pollNow();
    } else {
      timers.later(QUIET, () -> drainThenFail(peer, session, cause, arrivals));
    }
  }

  /** Ends a peer whose link has failed and has been closed, with what is known of the cause. */
  public void endWithFailure(RemotePeer peer) {
    ControlLine line = peer.line();
    end(
        peer,
        Status.PEER_FAILED,
        line == null || peer.hasEnded() ? peer.endMessage() : line.describeFailure(peer));
  }

  /** Ends a peer by this side's decision, and tells it why. */
  public void drop(RemotePeer peer, Status status, String message) {
    ControlLine line = peer.line();
    if (line != null) {
      line.explain(message);
    }
    end(peer, status, message);
  }

  /**
   * Closes the link, and then completes all that is bound to the peer. The first end stands. If the
   * heap runs out on the way, another call goes on from there.
   */
  void end(RemotePeer peer, Status status, String message) {
    if (peer.isFinished()) {
      return;
    }
    if ((status == Status.REJECTED && !message.contains(PeerTable.CLOSING))
        || (status == Status.UNREACHABLE && !Dial.saysEndpointIsGone(message))) {
      noteLoss(peer, message); // It may well live.
    }
    peer.setEnd(status, message);
    Session session = peer.session();
    if (session != null) {
      session.close();
      requireNonNull(peer.line()).hangUp();
      messages.onLinkClosed(peer);
      peer.unlink();
    }
    table.forget(peer);
    waiting.indexRecent();
    for (Op op : peer.ops().all()) {
      if (op.stage() != Stage.FREE) { // A buffer for many messages ends with the last of them.
        waiting.withdraw(op);
        completer.fail(
            op, op.status() == Status.IN_DOUBT ? op.status() : peer.endStatus(), peer.endMessage());
      }
    }
    peer.onRoom();
    peer.finish();
    announcer.onEnded(peer);
  }
}
