package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jfabric.api.Envelope;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.MultiReceive;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** Brings an endpoint's receives and its peers' messages together, whichever comes first. */
public final class Receives {
  private final OpPool pool;
  private final Completer completer;
  private final WaitingReceives waiting;
  private final RecentReceives recent;
  private final MessageStore messages;
  private final ArrayReceives arrays;

  public Receives(
      OpPool pool,
      Completer completer,
      WaitingReceives waiting,
      MessageStore messages,
      ControlLoop control,
      Reactor reactor) {
    this.pool = pool;
    this.completer = completer;
    this.waiting = waiting;
    recent = waiting.recent();
    this.messages = messages;
    arrays = new ArrayReceives(this, waiting, messages, completer, control, reactor);
  }

  /** Posts a plain receive with no operation, if it has to wait. Returns whether it did. */
  public boolean tryPostLightly(
      @Nullable MessagePeer from,
      Region region,
      long offset,
      long length,
      int flags,
      long tag,
      long ignoreMask,
      long context) {
    long key = MessagePeer.key(from, flags);
    if (messages.find(key, tag, ignoreMask) != null
        || region.isMappedFile()
        || (from != null && from.canonical().hasEnded())) {
      return false;
    }
    recent.add(from, region, offset, length, key, tag, ignoreMask, context);
    return true;
  }

  /** Posts a receive, a claim or a buffer for many messages. */
  public void post(Op receive) {
    settle();
    place(receive);
  }

  /** Does what array receives have left to be done. It precedes each new receive and message. */
  void settle() {
    arrays.settle();
  }

  private void place(Op receive) {
    MessagePeer source = (MessagePeer) receive.peer();
    long key = MessagePeer.key(source, receive.frameFlags());
    MultiReceive multi = receive.multi();
    for (Message next = find(key, receive); next != null; next = find(key, receive)) {
      if (multi == null) {
        give(next, receive);
        return;
      }
      boolean fits = multi.takes(next.length());
      if (fits && !give(next, waiting.carve(receive, next.length()))) {
        return;
      }
      if (!fits || multi.isFull()) {
        completer.endMany(multi, Status.OK, "");
        return;
      }
    }
    if (source != null && source.canonical().hasEnded()) {
      failWithPeer(receive, source.canonical());
    } else {
      waiting.add(receive);
    }
  }

  /** An array receive passes by the messages that an earlier one has reported as too long. */
  private @Nullable Message find(long key, Op receive) {
    Message found = messages.find(key, receive.tag(), receive.ignoreMask());
    if (found == null || !found.isTooLong() || !receive.has(Op.INTO_ARRAY)) {
      return found;
    }
    List<Message> passed = new ArrayList<>();
    try {
      while (found != null && found.isTooLong()) {
        passed.add(found);
        messages.hide(found);
        found = messages.find(key, receive.tag(), receive.ignoreMask());
      }
    } finally {
      passed.forEach(messages::makeAvailable);
    }
    return found;
  }

  /** Gives a claimed message its receive. */
  public void postClaimed(Op receive, Message message) {
    message.setClaim(0);
    if (receive.has(Op.INTO_ARRAY)) {
      receive.setFlag(Op.CLAIMED, true);
      pool.bind(receive, message.sender());
    }
    if (message.state() < Message.RETRACTED) {
      giveOrKeep(message, receive);
      return;
    }
    messages.recycle(message);
    pool.bind(receive, message.sender());
    if (message.state() == Message.RETRACTED) {
      completer.abort(receive, Status.RETRACTED);
    } else {
      failWithPeer(receive, message.sender());
    }
  }

  /** Takes every waiting receive out of matching while its source's number may change. */
  public void repostAround(Runnable change) {
    List<Op> all = waiting.all().stream().filter(op -> !arrays.keepsItsMessage(op)).toList();
    all.forEach(waiting::withdraw);
    change.run();
    all.forEach(this::place);
  }

  public Optional<Envelope> peek(@Nullable MessagePeer from, int flags, long tag, long ignoreMask) {
    settle();
    return Optional.ofNullable(messages.find(MessagePeer.key(from, flags), tag, ignoreMask))
        .map(
            message ->
                new Envelope(
                    from == null ? message.sender() : from,
                    message.tag(),
                    message.length(),
                    Frame.has(message.flags(), Frame.EXTRA)
                        ? OptionalLong.of(message.data())
                        : OptionalLong.empty()));
  }

  /** Takes a message that is whole in a frame, and returns whether it has been delivered. */
  boolean onWhole(
      MessagePeer sender, int flags, long tag, long data, ByteBuffer frame, int at, int length) {
    settle();
    if (waiting.areAnySetAside()) {
      Message message = messages.add(sender, Message.WHOLE, flags, tag, data, length);
      message.append(frame, at, length);
      match(message);
      return false;
    }
    Op receive = waiting.match(MessagePeer.key(sender, flags), tag, length);
    try {
      if (receive != null
          && receive.kind() != OperationKind.CLAIM
          && !receive.has(Op.INTO_ARRAY)
          && receive.fill(frame, at, (int) Math.min(length, receive.span().length()))) {
        completer.received(receive, sender, flags, tag, data, length);
        return true;
      }
      Message message = messages.add(sender, Message.WHOLE, flags, tag, data, length);
      message.append(frame, at, length);
      giveOrKeep(message, receive);
      return false;
    } catch (RuntimeException | Error e) {
      if (receive != null && receive.stage() != Stage.FREE) {
        pool.bind(receive, sender); // The link is about to fail, and it ends with that.
      }
      throw e;
    }
  }

  /**
   * Gives a new message, or one whose receive was aborted, to a receive, or has it wait for one.
   */
  void match(Message message) {
    if (!arrays.holdsBack(message)) {
      giveOrKeep(message, receiveFor(message));
    }
  }

  private @Nullable Op receiveFor(Message message) {
    return waiting.match(message.key(), message.tag(), message.length());
  }

  private void giveOrKeep(Message message, @Nullable Op first) {
    for (Op receive = first; receive != null; receive = receiveFor(message)) {
      if (give(message, receive)) {
        return;
      }
    }
    messages.makeAvailable(message);
  }

  /** Returns false if the receive's file failed, which ends it and leaves the message as it was. */
  @CanIgnoreReturnValue
  private boolean give(Message message, Op receive) {
    if (receive.has(Op.INTO_ARRAY)) {
      arrays.give(message, receive);
      return true;
    }
    arrays.onTaken(message);
    if (receive.kind() == OperationKind.CLAIM) {
      completer.claimed(
          receive,
          message.sender(),
          message.flags(),
          message.tag(),
          message.data(),
          message.length(),
          messages.claim(message));
      return true;
    }
    receive.startMoving(Math.min(message.length(), receive.span().length()));
    if (message.state() == Message.WHOLE) {
      return deliverFromArray(message, receive);
    }
    pool.bind(receive, message.sender());
    messages.take(message);
    message.setReceive(receive);
    receive.setTag(message.tag(), 0);
    receive.setCounterpart(message.handle());
    receive.setStage(Stage.FILLING);
    if (message.state() == Message.OFFERED) {
      requireNonNull(message.sender().link()).pull(receive);
    }
    return true;
  }

  /**
   * Takes a fragment of a message's payload. It goes to the receive's buffer if the message was
   * pulled there or has only this one, and otherwise to the message's array. Returns false if it
   * was pulled to a file that could not take it.
   */
  @CanIgnoreReturnValue
  boolean onFragment(
      Message message, @Nullable ByteBuffer bytes, int at, int length, boolean isLast) {
    Op receive = message.receive();
    if (receive != null
        && (message.state() == Message.PULLED || (isLast && message.arrived() == 0))) {
      if (receive.fill(bytes, at, (int) Math.min(length, receive.left()))) {
        if (isLast) {
          deliver(message, receive);
        }
        return true;
      }
      if (message.state() == Message.PULLED) {
        return false;
      }
    }
    messages.equip(message);
    message.append(requireNonNull(bytes), at, length);
    if (isLast) {
      message.setState(Message.WHOLE);
      if (receive != null) {
        message.setReceive(null);
        giveOrKeep(message, receive);
      } else {
        arrays.onWhole(message);
      }
    }
    return true;
  }

  private boolean deliverFromArray(Message message, Op receive) {
    if (!receive.span().copyFrom(message.payload(), (int) receive.left())) {
      abort(receive, Status.FILE_ERROR);
      return false;
    }
    deliver(message, receive);
    return true;
  }

  /** Ends a receive without its message. If that was one of many, a failed file ends them all. */
  void abort(Op receive, Status status) {
    MultiReceive multi = receive.multi();
    if (multi != null && status == Status.FILE_ERROR) {
      waiting.withdraw(multi.buffer());
      completer.endManyWithItsFile(multi);
    }
    completer.abort(receive, status);
  }

  /** Completes a receive whose buffer has all that fits, and lets go of the message. */
  private void deliver(Message message, Op receive) {
    completer.received(
        receive,
        message.sender(),
        message.flags(),
        message.tag(),
        message.data(),
        message.length());
    onDelivered(message);
  }

  /** Lets go of a message whose receive has completed. */
  void onDelivered(Message message) {
    MessagePeer sender = message.sender();
    boolean confirms = message.hasSend() && Frame.has(message.flags(), Frame.CONFIRM);
    long sendHandle = message.sendHandle();
    messages.remove(message, !confirms);
    if (confirms) {
      requireNonNull(sender.link()).confirm(sendHandle);
    }
  }

  private void failWithPeer(Op receive, MessagePeer peer) {
    completer.fail(receive, peer.endStatus(), peer.endMessage());
  }
}
