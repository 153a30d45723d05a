package org.jfabric.conformance.stage;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jfabric.api.EndpointOptions;

/** Both ends of a link in one thread. */
public final class LinkPair implements AutoCloseable {
  /** A step that says whether it has succeeded. */
  public interface Attempt {
    boolean succeeds() throws IOException;
  }

  public final LinkEnd dialer;
  public final LinkEnd acceptor;
  private final Side side;

  public LinkPair(Side side) throws IOException {
    this.side = side;
    dialer = new LinkEnd(EndpointOptions.defaults(), true);
    acceptor = new LinkEnd(EndpointOptions.defaults(), false);
    connect();
  }

  private LinkPair(LinkPair first) throws IOException {
    side = first.side;
    dialer = new LinkEnd(first.dialer);
    acceptor = new LinkEnd(first.acceptor);
  }

  /**
   * Makes a further link between the same transports, to be closed before this pair. It polls
   * nothing, so another thread may use this pair meanwhile if the transports set up links in
   * parallel.
   */
  public LinkPair another() throws IOException {
    LinkPair pair = new LinkPair(this);
    byte[] acceptorName = pair.connectAcceptor();
    pair.dialer.link().connect(acceptorName);
    return pair;
  }

  /** Makes a new link between the same two transports, in the engine's order of calls. */
  public void connect() throws IOException {
    byte[] acceptorName = connectAcceptor();
    acceptor.poll();
    dialer.link().connect(acceptorName);
  }

  /** Opens both ends, connects the acceptor's, and returns its name. */
  private byte[] connectAcceptor() throws IOException {
    SocketChannel near = null;
    SocketChannel far = null;
    if (side.provider().usesSocket()) {
      try (ServerSocketChannel listener =
          ServerSocketChannel.open()
              .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
        near = prepared(SocketChannel.open(listener.getLocalAddress()));
        far = prepared(listener.accept());
      }
    }
    dialer.openLink(side.provider(), near);
    byte[] dialerName = dialer.link().name();
    acceptor.openLink(side.provider(), far);
    byte[] acceptorName = acceptor.link().name();
    acceptor.link().connect(dialerName);
    return acceptorName;
  }

  private static SocketChannel prepared(SocketChannel socket) throws IOException {
    socket.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
    return socket;
  }

  public LinkEnd other(LinkEnd end) {
    return end == dialer ? acceptor : dialer;
  }

  public List<LinkEnd> ends() {
    return List.of(dialer, acceptor);
  }

  /** Repeats the attempt, and returns false if it has not succeeded by the deadline. */
  public boolean tryUntil(Attempt attempt) throws IOException {
    long end = System.nanoTime() + side.deadline().toNanos();
    while (!attempt.succeeds()) {
      if (System.nanoTime() - end > 0) {
        return false;
      }
    }
    side.pulse();
    return true;
  }

  /** Flushes and polls both ends until the condition holds; false if it has not by the deadline. */
  public boolean runUntil(Attempt condition) throws IOException {
    return tryUntil(
        () -> {
          if (condition.succeeds()) {
            return true;
          }
          for (LinkEnd end : ends()) {
            end.link().flush();
            end.poll();
          }
          return false;
        });
  }

  /** Runs both ends until nothing has moved for a while. */
  public void settle() throws IOException {
    long quietSince = System.nanoTime();
    long passBegan;
    do {
      passBegan = System.nanoTime(); // Time in which this thread did not run is not quiet.
      for (LinkEnd end : ends()) {
        boolean flushed = end.link().flush();
        quietSince = end.poll() || !flushed ? System.nanoTime() : quietSince;
      }
    } while (passBegan - quietSince < Side.A_WHILE.toNanos());
  }

  /** Commits a frame that starts with its number, if there is room. */
  @CanIgnoreReturnValue
  public static boolean trySend(LinkEnd from, int number, int length) throws IOException {
    ByteBuffer frame = from.link().claim(length);
    if (frame == null) {
      return false;
    }
    assertTrue(
        frame.isDirect() && frame.remaining() >= length,
        () ->
            "Your link's claim of "
                + length
                + " bytes gave "
                + frame
                + ", which is not a direct buffer with that much room");
    Patterns.fill(frame, frame.position(), length, number);
    if (length >= Integer.BYTES) {
      frame.put(frame.position(), Ints.toByteArray(number));
    }
    from.link().commit();
    return true;
  }

  public static int number(ByteBuffer buffer, int offset) {
    return Ints.fromBytes(
        buffer.get(offset), buffer.get(offset + 1), buffer.get(offset + 2), buffer.get(offset + 3));
  }

  /** Commits a frame, running both ends while there is no room. */
  public void send(LinkEnd from, int number, int length) throws IOException {
    assertTrue(
        runUntil(() -> trySend(from, number, length)),
        () ->
            "Your link stayed full before frame " + number + ", although its other end was polled");
  }

  /** Sends a frame each way, so that a link which connects in its polls has done so. */
  public void warmUp() throws IOException {
    for (LinkEnd from : ends()) {
      AtomicBoolean arrived = new AtomicBoolean();
      other(from).onFrame = (buffer, offset, length) -> arrived.set(true);
      send(from, 0, 8);
      assertTrue(runUntil(arrived::get), "Your link did not deliver its first frame");
    }
  }

  @Override
  public void close() throws IOException {
    try {
      dialer.close();
    } finally {
      acceptor.close();
    }
  }
}
