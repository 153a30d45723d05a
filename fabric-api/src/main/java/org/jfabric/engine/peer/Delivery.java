package org.jfabric.engine.peer;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.session.Receipts;
import org.jfabric.engine.session.Session;

/**
 * Sees completed sends and injects through to one peer, before a close or an exit. Only the peer
 * knows whether what has left is still arriving, so it is asked. Called under the lock.
 */
public final class Delivery {
  /** The time between two steps. Steps are counted, so a pause of this side uses up no linger. */
  public static final Duration STEP = Duration.ofMillis(50);

  /** What a peer gets beyond the linger, however short that is, to show that it has everything. */
  private static final Duration TIME_TO_CONFIRM = Duration.ofMillis(500);

  private final RemotePeer first;
  private final Predicate<Op> isAwaited;
  private final Duration linger;
  private Duration stalled = Duration.ZERO;
  private long work = -1;

  // Places in the link's frames: the ends of what was awaited and promised, and the peer's own.
  private long awaitedEnd;
  private long promisedEnd;
  private long confirmed;

  private long peersIntake;
  private long question;

  private Delivery(RemotePeer peer, Predicate<Op> isAwaited, Duration linger) {
    this.first = peer;
    this.isAwaited = isAwaited;
    this.linger = linger;
  }

  /** For a peer that takes no more posts. */
  static Delivery ofAll(RemotePeer peer, Duration linger) {
    return new Delivery(peer, op -> true, linger);
  }

  /** For a peer to which other threads may go on posting for ever. */
  static Delivery ofPostedSoFar(RemotePeer peer, Duration linger) {
    Set<Long> handles = peer.ops().all().stream().map(Op::handle).collect(Collectors.toSet());
    return new Delivery(peer, op -> handles.contains(op.handle()), linger);
  }

  /** Returns whether something that its sender takes as sent may not be at the peer. */
  static boolean isInDoubt(RemotePeer peer) {
    Session session = peer.session();
    return peer.ops().hasInjects()
        || (session != null && !session.receipts().cover(session.receipts().promised()));
  }

  public RemotePeer peer() {
    return first.canonical();
  }

  /** Moves the link's data, since nobody may be polling, and looks for headway. */
  public void step() {
    Session polled = peer().session();
    if (polled != null) {
      polled.link().pollNow();
    }
    long workLeft = awaited().stream().mapToLong(op -> 1 + op.left()).sum();
    boolean headway = workLeft != work;
    work = workLeft;
    Session session = peer().session();
    if (session != null) {
      Receipts receipts = session.receipts();
      if (headway) {
        promisedEnd = receipts.promised();
        awaitedEnd = Math.max(receipts.written(), promisedEnd);
      }
      headway |= hasPeerTakenMore(receipts, requireNonNull(peer().line()));
    }
    stalled = headway ? Duration.ZERO : stalled.plus(STEP);
  }

  private boolean hasPeerTakenMore(Receipts receipts, ControlLine line) {
    boolean more =
        confirmed < awaitedEnd
            && (receipts.confirmed() != confirmed || line.peersIntake() != peersIntake);
    confirmed = receipts.confirmed();
    peersIntake = line.peersIntake();
    if (line.hasAnswered(question)) {
      question = line.ask(Switchboard.Question.TAKE_IN);
    }
    return more;
  }

  private List<Op> awaited() {
    return peer().ops().all().stream().filter(isAwaited.and(op -> !op.kind().isReceive())).toList();
  }

  /** Returns whether, at the last step, the peer had all, or had ended. */
  public boolean isDone() {
    Session session = peer().session();
    return awaited().stream().noneMatch(op -> op.has(Op.INJECT))
        && (session == null || session.receipts().cover(promisedEnd));
  }

  boolean hasLingered() {
    return stalled.compareTo(linger) >= 0;
  }

  /** Returns whether to ask the provider: the peer's own word is better, but it gives none. */
  boolean hasWaitedForPeer() {
    return stalled.minus(TIME_TO_CONFIRM.dividedBy(2)).compareTo(linger) >= 0;
  }

  /** Returns whether it is time to give up what is still in doubt. */
  public boolean isOverdue() {
    return stalled.minus(TIME_TO_CONFIRM).compareTo(linger) >= 0;
  }
}
