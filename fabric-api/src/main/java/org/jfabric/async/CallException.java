package org.jfabric.async;

import java.io.Serial;

/**
 * A call got no result, although its link held. One whose link failed has an {@link
 * OperationException} instead.
 */
public final class CallException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  /** Why a call got no result. */
  public enum Reason {
    /** No reply came by the deadline. See {@link Pending#isInDoubt} before you call again. */
    TIMED_OUT,
    /** The handler threw. The message has that exception's class and message, and its causes'. */
    HANDLER_FAILED,
    /**
     * No handler ran: the peer has no service of that name, has stopped it, or its executor has
     * rejected the request.
     */
    NOT_SERVED,
    /** The handler succeeded, but this side took nothing for so long that its reply was dropped. */
    REPLY_DROPPED
  }

  private final Reason reason;

  CallException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
