package org.jfabric.engine.connect;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** What the bootstrap needs from its endpoint. Called on the control thread; takes the lock. */
public interface Switchboard {
  /**
   * An attached link's control connection. Any thread may call it; the calls are queued onto the
   * control thread in order.
   */
  interface Line {
    /** Tells the peer why the link ends, and goes on reading. The peer hears the first cause. */
    void explain(String cause);

    /** Ends the connection, once an explanation has been written. */
    void hangUp();

    /** Returns whether the link's provider reaches other hosts, so that a network can fail it. */
    boolean crossesNetwork();

    /** Names who hears from the peer. Called while the link is being attached. */
    void listen(LineListener listener);

    /** Asks the peer for a report. */
    void ask(Question question);

    /** Returns whether the peer's host has yet to acknowledge a {@link Question#SPEAK_UP}. */
    boolean isUnacknowledged();
  }

  /** What one side wants of the other, before its report. */
  enum Question {
    /** This side is ending: take in what it has sent, even if nobody polls. */
    TAKE_IN,
    /** Nothing has come over the link for long: send something. */
    SPEAK_UP
  }

  /**
   * The answer to a question.
   *
   * @param taken the bytes of frames that it has taken in
   * @param intake a number that changes whenever something comes
   */
  record Report(long taken, long intake) {}

  /** Hears from the peer of an attached link. Called on the control thread. */
  interface LineListener {
    Report onQuestion(Question question);

    void onReport(Report report);

    /** In place of {@link Attachment#lost}: the network has ended the connection, not the peer. */
    void onCutOff(boolean wasReset);
  }

  /** One end of a link that is being set up. */
  interface Attachment {
    byte[] name() throws IOException;

    /** Joins the other end. */
    void connect(byte[] name) throws IOException;

    /** Tries the link with one frame. Only the acceptor hears of its arrival. */
    void tryOut(Runnable onArrival, Consumer<String> onFailure);

    /** Becomes the peer's link. The engine hangs up the line at its end. */
    void attach(Line line) throws IOException;

    /** Allows sending, since the other end has connected too. */
    void start();

    /**
     * Reports, once, that the control connection has ended, whether or not the link had connected.
     *
     * @param toldByPeer whether the cause is what the peer gave to {@link Line#explain}
     */
    void lost(String cause, boolean toldByPeer);
  }

  /** The peer on whose behalf a dial is made. */
  interface Caller {
    /** Learns who answered, and returns whether the dial should go on. */
    boolean onAnswer(Identity remote);

    void onFailure(Status status, String message);
  }

  /** Returns why this endpoint will not link to the other, if it will not. */
  @Nullable String refusal(Identity remote);

  /** Returns whether an earlier link to the other is still being drained. */
  boolean isLinked(Identity remote);

  /** Opens this end of a link, which then owns the socket. */
  Attachment open(Identity remote, Carrier carrier, boolean dialer, @Nullable SocketChannel socket)
      throws IOException;
}
