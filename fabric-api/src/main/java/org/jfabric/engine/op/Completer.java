package org.jfabric.engine.op;

import static java.util.Objects.requireNonNull;

import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.wire.Frame;

/** The one place where an operation ends: it reports the outcome, and recycles the operation. */
public final class Completer {
  private final OpPool pool;
  private final Outcomes outcomes;

  public Completer(OpPool pool, Outcomes outcomes) {
    this.pool = pool;
    this.outcomes = outcomes;
  }

  /** Completes with the status that it has, as soon as the link has let go of its memory. */
  public void finish(Op op) {
    op.setStage(Stage.ENDING);
    if (op.isLent()) {
      return;
    }
    if (op.status() != Status.OK) {
      fail(op, op.status(), Causes.explain(op.status(), op.kind(), sourceOf(op)));
      return;
    }
    if (op.has(Op.INJECT)) {
      outcomes.count(op.kind(), true);
    } else {
      outcomes.report(
          op.kind(),
          Status.OK,
          "",
          op.context(),
          sourceOf(op),
          op.tag(),
          op.length(),
          false,
          op.data());
    }
    retire(op);
  }

  /** As {@link #finish}, for one that its caller gives up. What the peer says of it comes late. */
  public void abort(Op op, Status status) {
    op.markAborted();
    op.setStatus(status);
    finish(op);
  }

  /** Notes that the link has let go of memory that the operation lent it. */
  public void takeBack(Op op) {
    op.takeBack();
    if (op.stage() == Stage.ENDING) {
      finish(op);
    }
  }

  /** Completes a receive whose buffer has all of its message that fits. */
  public void received(Op receive, Peer sender, int flags, long tag, long data, long length) {
    reportMessage(receive, receive.span().length(), sender, flags, tag, data, length);
    retire(receive);
  }

  /** Completes an array receive, whose caller now owns the array. */
  public void receivedArray(Op receive, Peer sender, int flags, long tag, long data, byte[] array) {
    Peer named = receive.peer();
    outcomes.reportArray(
        receive.context(),
        named == null ? sender : named,
        tag,
        Frame.has(flags, Frame.EXTRA),
        data,
        array);
    retire(receive);
  }

  /** Ends an array receive that leaves its message where it is. */
  public void tooLongForAnArray(Op receive, Peer sender, long tag, long length, long longest) {
    outcomes.report(
        receive.kind(),
        Status.TRUNCATED,
        sender
            + " sent "
            + length
            + " bytes, and an array takes at most "
            + longest
            + ". The message stays, so receive it into a region.",
        receive.context(),
        sender,
        tag,
        length,
        false,
        0);
    retire(receive);
  }

  /** Completes a claim, which gets the number that now names its message. */
  public void claimed(
      Op claim, Peer sender, int flags, long tag, long data, long length, long number) {
    reportMessage(claim, length, sender, flags, tag, data, length);
    outcomes.placeLastReceive(number);
    retire(claim);
  }

  private void reportMessage(
      Op taker, long room, Peer sender, int flags, long tag, long data, long length) {
    Peer named = taker.peer();
    outcomes.report(
        taker.kind(),
        length <= room ? Status.OK : Status.TRUNCATED,
        length <= room ? "" : Causes.truncation(length, room),
        taker.context(),
        named == null ? sender : named,
        tag,
        length,
        Frame.has(flags, Frame.EXTRA),
        data);
  }

  /** Ends an operation whose memory the link does not have, and that matching no longer finds. */
  public void fail(Op op, Status status, String message) {
    if (op.takesMany()) {
      endMany(requireNonNull(op.multi()), status, message);
    } else {
      outcomes.report(
          op.kind(), status, message, op.context(), sourceOf(op), op.tag(), 0, false, 0);
      retire(op);
    }
  }

  /** Has a buffer for many messages end as its file has failed, once its parts have. */
  public void endManyWithItsFile(MultiReceive multi) {
    Op buffer = multi.buffer();
    endMany(
        multi,
        Status.FILE_ERROR,
        Causes.explain(Status.FILE_ERROR, buffer.kind(), sourceOf(buffer)));
  }

  /** Has a buffer for many messages end, once those that it has taken have. */
  public void endMany(MultiReceive multi, Status status, String message) {
    multi.end(status, message);
    completeIfDue(multi);
  }

  private void retire(Op op) {
    MultiReceive multi = op.multi();
    if (multi == null) {
      pool.recycle(op);
      return;
    }
    outcomes.placeLastReceive(op.span().offset(0));
    pool.recycle(op);
    multi.onPartEnded();
    completeIfDue(multi);
  }

  private void completeIfDue(MultiReceive multi) {
    String message = multi.dueMessage();
    if (message != null) {
      Op buffer = multi.buffer();
      outcomes.report(
          OperationKind.RECEIVE,
          buffer.status(),
          message,
          buffer.context(),
          sourceOf(buffer),
          buffer.tag(),
          multi.used(),
          false,
          0);
      pool.recycle(buffer);
    }
  }

  private static Peer sourceOf(Op op) {
    Peer peer = op.peer();
    return peer == null ? Peer.ANY : peer;
  }
}
