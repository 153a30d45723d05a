package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;

/** The future of a call. Its reply, its deadline, its peer's end and its caller race to end it. */
final class Call extends Pending<byte[]> {
  final Peer peer;
  final long number;
  private final String service;
  private final ArraySend request;
  private final Consumer<Call> onEnd;
  private volatile boolean posted;

  Call(
      Dispatcher dispatcher,
      Peer peer,
      String service,
      long number,
      ArraySend request,
      Consumer<Call> onEnd) {
    super(dispatcher);
    this.peer = peer;
    this.service = service;
    this.number = number;
    this.request = request;
    this.onEnd = onEnd;
  }

  /** Starts the clock, once the request is posted or has failed. */
  void await(long nanosLeft, long nanosInAll) {
    posted = request.failure() == null;
    if (nanosLeft <= 0 && !posted) {
      timeOut(nanosInAll);
    } else {
      request.whenEnded(this::onRequestEnded);
      setTimer(nanosLeft, () -> timeOut(nanosInAll));
    }
  }

  private void onRequestEnded() {
    RuntimeException failure = request.failure();
    if (failure != null) {
      end(failure);
    }
  }

  void timeOut(long nanos) {
    end(
        new CallException(
            CallException.Reason.TIMED_OUT,
            "No reply to "
                + this
                + " came within "
                + millis(nanos)
                + " ms. Give it longer, and check that the peer serves."));
  }

  void onReply(Message reply) {
    if (reply.tag() == CallTag.SUCCESS) {
      synchronized (this) {
        if (!hasEnded()) {
          succeed(reply.bytes());
        }
      }
      afterEnd();
      return;
    }
    end(
        new CallException(
            reply.tag() == CallTag.NOT_SERVED
                ? CallException.Reason.NOT_SERVED
                : reply.tag() == CallTag.REPLY_DROPPED
                    ? CallException.Reason.REPLY_DROPPED
                    : CallException.Reason.HANDLER_FAILED,
            "The peer failed " + this + ": " + new String(reply.bytes(), UTF_8)));
  }

  /** Fails it, unless it has ended. */
  void end(RuntimeException cause) {
    synchronized (this) {
      if (!hasEnded()) {
        fail(cause);
      }
    }
    afterEnd();
  }

  private void afterEnd() {
    onEnd.accept(this);
    if (failure() != null && posted) {
      request.giveUp();
    }
    announce();
  }

  @Override
  boolean tryCancel() {
    end(
        new OperationException(
            Status.IN_DOUBT, "The call was cancelled, and may still be served."));
    if (posted && failedWith(Status.IN_DOUBT)) {
      tellPeerOfCancel();
    }
    return true;
  }

  /** If that cannot leave now, the peer gives the call up at its deadline. */
  private void tellPeerOfCancel() {
    try {
      var unused =
          dispatcher.endpoint.post(
              new Operation().send(peer).sideChannel().tag(CallTag.CANCEL).data(number).inject());
    } catch (IllegalStateException closed) {
      // The peer sees that.
    }
  }

  /** Returns whether the handler has run or may run, so that calling again could repeat that. */
  @Override
  boolean mayStillTakeEffect() {
    return posted
        && (failure() instanceof CallException cause
            ? cause.reason() != CallException.Reason.NOT_SERVED
            : failure() != null && !failedWith(Status.UNREACHABLE) && !failedWith(Status.REJECTED));
  }

  private String name() {
    return service.isEmpty() ? "" : " of \"" + service + "\"";
  }

  @Override
  public String toString() {
    return "the call" + name() + " to " + peer;
  }
}
