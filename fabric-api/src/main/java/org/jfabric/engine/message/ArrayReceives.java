package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.progress.Reactor;
import org.jspecify.annotations.Nullable;

/**
 * Receives that take a message in an array of its own. The message is fetched into that array, so
 * such a receive lends no memory and never counts as started: it can let go of its message at once.
 *
 * <p>One from any source does so when the message is slow to come. The sender's line is then set
 * aside, with all its later messages to keep their order, until that one is whole or gone.
 */
final class ArrayReceives {
  private static final long GRACE_NANOS = 10_000_000;
  private static final Duration TICK = Duration.ofMillis(5);
  private static final long LONGEST =
      Math.min(Endpoint.MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory());

  private final Receives receives;
  private final WaitingReceives waiting;
  private final MessageStore messages;
  private final Completer completer;
  private final ControlLoop control;
  private final Reactor reactor;
  private final HeapArrays heap = new HeapArrays();
  private final Fetches fetches;
  private final Map<Long, ArrivalLine> lines = new HashMap<>();

  /** The receives from any source that have a message. */
  private final NavigableSet<Op> boundToAny = new TreeSet<>(OpPool.OLDEST_FIRST);

  // What is left for settle(), since it cannot be done in the middle of a walk over operations or
  // messages: messages that have gone back, lines that can move on, and receives out of place.
  // They are linked lists, since an ArrayDeque that cannot grow loses what it has.
  private final Queue<Message> returned = new ConcurrentLinkedQueue<>();
  private final Queue<ArrivalLine> changed = new ConcurrentLinkedQueue<>();
  private boolean needsRepost;
  private boolean unsettled;

  private boolean ticking;

  ArrayReceives(
      Receives receives,
      WaitingReceives waiting,
      MessageStore messages,
      Completer completer,
      ControlLoop control,
      Reactor reactor) {
    this.receives = receives;
    this.waiting = waiting;
    this.messages = messages;
    this.completer = completer;
    this.control = control;
    this.reactor = reactor;
    fetches = new Fetches(messages, heap, control, reactor.mailbox(), this::keepTicking);
    waiting.onUnbinding(this::onWithdrawn);
    messages.listen(this::onDropped, this::settle);
  }

  /** Gives a message to an array receive that has matched it. */
  void give(Message message, Op receive) {
    if (message.length() > LONGEST) {
      refuse(message, receive);
      return;
    }
    ArrivalLine known = lineOf(message);
    boolean isBehind = known != null && !known.ordered().isEmpty() && !receive.has(Op.CLAIMED);
    if (!isBehind && tryDeliver(message, receive)) {
      return;
    }
    ArrivalLine line =
        known != null ? known : lines.computeIfAbsent(message.key(), ArrivalLine::new);
    line.bound().add(message);
    messages.take(message);
    bind(message, receive);
    if (isBehind || receive.peer() == null) {
      line.addOrdered(message, receive.peer() != null);
      if (line.awaited() == null) {
        line.await(message);
      }
    }
    if (message.state() == Message.OFFERED && !line.isComing(message)) {
      line.unfetched().add(message);
      fetches.start(line);
    }
    if (line.awaited() != null || message.state() == Message.WHOLE) {
      keepTicking();
    }
  }

  private void bind(Message message, Op receive) {
    if (receive.peer() == null) {
      boundToAny.add(receive);
    }
    message.setArrayReceive(receive);
    receive.setCounterpart(message.handle());
    receive.setFlag(Op.BOUND, true);
    receive.setStage(Stage.UNMATCHED);
  }

  /**
   * Returns the receive that is to get a whole message. An older one from any source goes first, or
   * it might later get a younger message of the same sender.
   */
  private Op oldestFor(Message message, Op receive) {
    if (receive.peer() != null || boundToAny.isEmpty()) {
      return receive;
    }
    for (Op older : boundToAny.headSet(receive)) {
      if (takes(older, message)) {
        Message slower = requireNonNull(boundTo(older));
        if (takes(receive, slower) && !requireNonNull(lineOf(slower)).hasNamedReceives()) {
          bind(slower, receive);
        } else {
          onWithdrawn(older);
          bind(message, receive);
          detach(message); // It waits, out of matching, to be posted again.
          needsRepost = true;
        }
        bind(message, older);
        return older;
      }
    }
    return receive;
  }

  private static boolean takes(Op receive, Message message) {
    return MatchKey.matches(
        MessagePeer.key(null, receive.frameFlags()),
        receive.tag(),
        receive.ignoreMask(),
        message.key(),
        message.tag());
  }

  /** The message stays for a receive into a region, and later array receives pass it by. */
  private void refuse(Message message, Op receive) {
    completer.tooLongForAnArray(
        receive, message.sender(), message.tag(), message.length(), LONGEST);
    message.markTooLong();
    messages.take(message);
    messages.makeAvailable(message);
    if (waiting.peek(message) != null) {
      needsRepost = true;
      settleSoon();
    }
  }

  /** Returns whether a new message has to wait, unseen, behind one that is slow to come. */
  boolean holdsBack(Message message) {
    ArrivalLine line = waiting.areAnySetAside() ? lineOf(message) : null;
    if (line == null || !line.isSetAside()) {
      return false;
    }
    line.hidden().add(message);
    messages.hide(message);
    return true;
  }

  /** Hears that a message with no receive of another kind has become whole in its array. */
  void onWhole(Message message) {
    ArrivalLine line = lineOf(message);
    if (line != null) {
      fetches.end(line, message);
      Op receive = message.arrayReceive();
      if (receive != null && !line.ordered().contains(message) && !tryDeliver(message, receive)) {
        keepTicking();
      }
      changed.add(line);
      unsettled = true;
      settle();
    }
  }

  /** Hears that a claim or a receive of another kind takes a message. */
  void onTaken(Message message) {
    ArrivalLine line = lineOf(message);
    if (line != null && (line.awaited() == message || line.isComing(message))) {
      leave(line, message);
      noteChange(line);
    }
  }

  private void onWithdrawn(Op receive) {
    Message message = boundTo(receive);
    if (message != null) {
      ArrivalLine line = requireNonNull(lineOf(message));
      needsRepost |= line.ordered().size() > 1 && line.ordered().contains(message);
      unbind(line, message);
      if (!holdsBack(message)) {
        messages.makeAvailable(message);
        returned.add(message);
      }
      noteChange(line);
    }
  }

  private void onDropped(Message message, int state) {
    ArrivalLine line = lineOf(message);
    if (line == null) {
      return;
    }
    Op receive = message.arrayReceive();
    leave(line, message);
    if (receive != null && receive.peer() != null && state == Message.RETRACTED) {
      completer.abort(receive, Status.RETRACTED);
    } else if (receive != null && !receive.has(Op.CLAIMED)) {
      needsRepost = true;
    } else if (receive != null && message.sender().hasEnded()) {
      completer.fail(receive, message.sender().endStatus(), message.sender().endMessage());
    }
    noteChange(line);
  }

  /**
   * Returns whether a receive must not be posted again, because its message is its own for good.
   */
  boolean keepsItsMessage(Op receive) {
    Message message = boundTo(receive);
    return receive.has(Op.CLAIMED)
        || (message != null && !requireNonNull(lineOf(message)).ordered().contains(message));
  }

  /** Returns the message of a receive that is out of matching, unless it has lost that. */
  private @Nullable Message boundTo(Op receive) {
    return receive.has(Op.BOUND) && receive.counterpart() != Message.NO_HANDLE
        ? messages.named(receive.counterpart())
        : null;
  }

  private boolean tryDeliver(Message message, Op receive) {
    if (message.state() != Message.WHOLE) {
      return false;
    }
    byte[] array = message.payload();
    if (array.length != message.length()) {
      array = heap.tryAllocate((int) message.length());
      if (array == null) {
        return false;
      }
      System.arraycopy(message.payload(), 0, array, 0, array.length);
    }
    ArrivalLine line = lineOf(message);
    Op taker = oldestFor(message, receive);
    completer.receivedArray(
        taker, message.sender(), message.flags(), message.tag(), message.data(), array);
    detach(message);
    if (array == message.payload()) {
      message.setPayload(Message.NO_PAYLOAD);
    }
    if (line != null) {
      leave(line, message);
      forgetIfEmpty(line);
    }
    receives.onDelivered(message);
    return true;
  }

  private void detach(Message message) {
    Op receive = message.arrayReceive();
    if (receive != null) {
      boundToAny.remove(receive);
      receive.setCounterpart(Message.NO_HANDLE);
      message.setArrayReceive(null);
    }
  }

  private void unbind(ArrivalLine line, Message message) {
    detach(message);
    line.bound().remove(message);
    line.ordered().remove(message);
    line.unfetched().remove(message);
  }

  private void leave(ArrivalLine line, Message message) {
    unbind(line, message);
    fetches.end(line, message);
    line.hidden().remove(message);
    if (line.awaited() == message) {
      line.await(ArrivalLine.first(line.ordered()));
    }
  }

  private @Nullable ArrivalLine lineOf(Message message) {
    return lines.isEmpty() ? null : lines.get(message.key());
  }

  private void forgetIfEmpty(ArrivalLine line) {
    if (line.isEmpty()) {
      lines.remove(line.key(), line);
    }
  }

  private void noteChange(ArrivalLine line) {
    changed.add(line);
    settleSoon();
  }

  private void settleSoon() {
    if (!unsettled) {
      unsettled = true;
      reactor.wakeUp(this::settleOrRetry);
    }
  }

  private void settleOrRetry() {
    try {
      settle();
    } catch (OutOfMemoryError e) {
      keepTicking();
    }
  }

  /** Brings matching up to date. It precedes every post, and follows every change by a poll. */
  void settle() {
    if (!unsettled) {
      return;
    }
    while (needsRepost || !returned.isEmpty() || !changed.isEmpty()) {
      if (needsRepost) {
        receives.repostAround(() -> needsRepost = false);
      } else if (!returned.isEmpty()) {
        Message message = returned.remove();
        if (messages.isAvailable(message)) {
          messages.take(message);
          receives.match(message);
        }
      } else {
        advance(changed.remove());
      }
    }
    unsettled = false;
    fetches.feedStarved();
  }

  private void advance(ArrivalLine line) {
    Message first = ArrivalLine.first(line.ordered());
    while (first != null && tryDeliver(first, requireNonNull(first.arrayReceive()))) {
      first = ArrivalLine.first(line.ordered());
    }
    Message awaited = line.awaited();
    if (line.isSetAside() && !isStillSlow(line, awaited)) {
      bringBack(line);
    } else if (awaited != null && awaited.state() == Message.WHOLE && awaited != first) {
      line.await(first);
    }
    fetches.start(line);
    forgetIfEmpty(line);
  }

  /** One that waits for memory is fetched only for as long as an array receive wants it. */
  private boolean isStillSlow(ArrivalLine line, @Nullable Message awaited) {
    if (awaited == null || awaited.state() == Message.WHOLE) {
      return false;
    }
    if (awaited.state() == Message.ARRIVING || line.isComing(awaited)) {
      return true;
    }
    Op receive = waiting.peek(awaited);
    if (receive == null || !receive.has(Op.INTO_ARRAY)) {
      line.unfetched().remove(awaited);
      return false;
    }
    line.unfetched().add(awaited);
    return true;
  }

  private void setAside(ArrivalLine line, Message awaited) {
    for (Message message : messages.of(awaited.sender())) {
      boolean losesItsReceive = line.ordered().contains(message);
      if (losesItsReceive || (message.key() == line.key() && messages.isAvailable(message))) {
        line.hidden().add(message);
        if (losesItsReceive) {
          unbind(line, message);
          needsRepost = true;
        }
        messages.hide(message);
      }
    }
    line.setAside(true);
    waiting.countSetAside(1);
  }

  private void bringBack(ArrivalLine line) {
    line.hidden().forEach(messages::makeAvailable);
    line.hidden().clear();
    line.setAside(false);
    line.await(null);
    waiting.countSetAside(-1);
    needsRepost = true;
  }

  private void keepTicking() {
    if (!ticking) {
      control.schedule(TICK, () -> reactor.mailbox().run(this::tick));
      ticking = true;
    }
  }

  /** Sets aside what is overdue, and tries again what found no memory. */
  private void tick() {
    ticking = false;
    boolean needsAnother = false;
    fetches.evictStalled();
    for (ArrivalLine line : List.copyOf(lines.values())) {
      for (Message message : List.copyOf(line.bound())) {
        if (message.state() == Message.WHOLE && !line.ordered().contains(message)) {
          needsAnother |= !tryDeliver(message, requireNonNull(message.arrayReceive()));
        }
      }
      Message awaited = line.awaited();
      if (awaited != null && !line.isSetAside() && line.nanosAwaited() >= GRACE_NANOS) {
        setAside(line, awaited);
      }
      needsAnother |=
          awaited != null && !(line.isSetAside() && awaited.state() == Message.ARRIVING);
      changed.add(line);
    }
    unsettled = true;
    settle();
    if (needsAnother) {
      keepTicking();
    }
  }
}
