package org.jfabric.engine.connect;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** What the bootstrap needs from its endpoint. Called on the control thread; takes the lock. */
public interface Switchboard {
  /** One end of a link that is being set up. */
  interface Attachment {
    byte[] name() throws IOException;

    /** Joins the other end. */
    void connect(byte[] name) throws IOException;

    /** Tries the link with one frame. Only the acceptor hears of its arrival. */
    void tryOut(Runnable onArrival, Consumer<String> onFailure);

    /** Becomes the peer's link. The engine runs {@code hangUp} at its end. */
    void attach(Runnable hangUp) throws IOException;

    /** Allows sending, since the other end has connected too. */
    void start();

    /** Reports that the control connection has ended, whether or not the link had connected. */
    void lost(String cause);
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
