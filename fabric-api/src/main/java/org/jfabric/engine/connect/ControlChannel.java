package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.Queue;
import org.jfabric.engine.flow.Grant;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/**
 * Handshake messages on a socket, big-endian. It never reads past a message, so the socket can be
 * handed to a provider.
 *
 * <pre>
 * 0             2      3
 * | body length | type | body ...
 * </pre>
 */
final class ControlChannel {
  /** Their codes are on the wire, and the first three keep theirs in every version. */
  enum Type {
    /** Dialer: magic, wire version, nonce. */
    HELLO(0),
    /** Either: why it will not link, as text. */
    REFUSAL(1),
    /** Acceptor: nonce. */
    CHALLENGE(2),
    /** Dialer: proof. */
    PROOF(3),
    /** Acceptor: the proof was wrong. */
    WRONG_SECRET(4),
    /** Acceptor: proof, identity. */
    WELCOME(5),
    /** Dialer: identity. */
    REQUEST(6),
    /** Acceptor: another connection between the two has come first. */
    BUSY(7),
    /** Acceptor: go on. */
    ACCEPT(8),
    /** Dialer, on a second connection: the token that makes it the link's socket. */
    JOIN(9),
    /** Dialer, then acceptor: its grant, and the name of its end of the link. */
    NAME(10),
    /** Dialer: its end has connected. */
    READY(11),
    /** Acceptor: the frame of a trial has come. */
    HEARD(12),
    /** Either, once its link is attached: why the link ends, as text. */
    ENDED(13),
    /** Either, once attached: a question. */
    TAKE_IN(14),
    /** Either, once attached: a question, with padding. */
    SPEAK_UP(15),
    /** Either: the answer to a question, as two 64-bit numbers. */
    REPORT(16);

    private final int code;

    Type(int code) {
      this.code = code;
    }

    int code() {
      return code;
    }
  }

  interface Listener {
    void onMessage(Type type, ByteBuffer body) throws IOException;

    /** The channel has closed because of this. */
    void onBroken(Throwable cause);
  }

  private static final ImmutableMap<Integer, Type> TYPES =
      Maps.uniqueIndex(EnumSet.allOf(Type.class), Type::code);
  private static final int HEADER_BYTES = 3;
  private static final int STRANGER_BODY_BYTES = 1024;

  /** An honest peer has two questions open at a time. */
  private static final int MOST_UNSENT = 256;

  private static final int SMALL_SEND_BUFFER_BYTES = 2048;

  /** More than that buffer, which Linux doubles and rounds up. */
  private static final int PADDING_BYTES = 5 * 1024;

  private final SocketChannel socket;
  private final SelectionKey key;
  private final Listener listener;
  private final ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
  private final Queue<ByteBuffer> outgoing = new ArrayDeque<>(2);
  private @Nullable ByteBuffer body;
  private @Nullable Runnable onSent;
  private int maxBodyBytes = STRANGER_BODY_BYTES;
  private boolean readsToTheEnd;
  private @Nullable IOException writeFailure;
  private @Nullable Throwable failure;
  private volatile boolean unacknowledged;

  /** Takes over a socket that is connected or connecting, and closes it if that fails. */
  ControlChannel(ControlLoop loop, SocketChannel socket, Listener listener) throws IOException {
    this.socket = socket;
    this.listener = listener;
    try {
      socket.configureBlocking(false);
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      key =
          loop.watch(
              socket,
              socket.isConnected() ? SelectionKey.OP_READ : SelectionKey.OP_CONNECT,
              this::onReady);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  static ControlChannel connect(ControlLoop loop, InetSocketAddress to, Listener listener)
      throws IOException {
    SocketChannel socket = SocketChannel.open(Hosts.family(to.getAddress()));
    try {
      socket.configureBlocking(false);
      socket.connect(to);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
    return new ControlChannel(loop, socket, listener);
  }

  /** Allows long messages, once the other side has proved the secret. */
  void trust() {
    maxBodyBytes = Grant.BYTES + Link.MAX_NAME_BYTES;
  }

  /** From now on, a failure to write is reported only after all that has arrived has been read. */
  void readToTheEnd() {
    readsToTheEnd = true;
  }

  /** Has the kernel report a host that stops answering within the time. */
  void keepAlive(Duration within) throws IOException {
    KeepAlive.within(within).applyTo(socket);
  }

  /**
   * Sends a message whose arrival shows even if the other process is paused. It overfills the send
   * buffer, which has room again only when the other host has acknowledged it.
   */
  void sendAcknowledged(Type type) throws IOException {
    unacknowledged = true;
    socket.setOption(StandardSocketOptions.SO_SNDBUF, SMALL_SEND_BUFFER_BYTES);
    send(type, new byte[PADDING_BYTES]);
  }

  /** Any thread may call it. */
  boolean isUnacknowledged() {
    return unacknowledged;
  }

  /** Returns whether it broke with no word from the other host, as when keepalive gives up. */
  boolean hasTimedOut() {
    return hasBrokenOnTheWay() && !wasReset();
  }

  /** Returns whether it has timed out or was reset. A firewall resets, but so does a death. */
  boolean hasBrokenOnTheWay() {
    return failure instanceof IOException
        && !(failure instanceof EOFException || failure instanceof ProtocolException);
  }

  /** The JDK has this text, in every locale, for a read. What a write met cannot be told. */
  private boolean wasReset() {
    return writeFailure != null
        || (failure instanceof SocketException && "Connection reset".equals(failure.getMessage()));
  }

  void send(Type type, byte[]... parts) throws IOException {
    if (outgoing.size() >= MOST_UNSENT) {
      throw new ProtocolException("it does not read its control connection");
    }
    byte[] bytes = Bytes.concat(parts);
    outgoing.add(
        ByteBuffer.allocate(HEADER_BYTES + bytes.length)
            .putShort((short) bytes.length)
            .put((byte) type.code())
            .put(bytes)
            .flip());
    if (socket.isConnected()) {
      write();
    }
  }

  /** Returns a body's text, which may come from a stranger, made safe to print. */
  static String text(ByteBuffer body) {
    return CharMatcher.javaIsoControl().replaceFrom(UTF_8.decode(body), ' ');
  }

  InetSocketAddress remoteAddress() {
    return (InetSocketAddress) socket.socket().getRemoteSocketAddress();
  }

  /** Gives up the socket, still open. */
  SocketChannel detach() {
    key.cancel();
    return socket;
  }

  void close() {
    Closing.quietly(socket);
  }

  private void onReady() {
    try {
      if (socket.isConnectionPending()) {
        if (!socket.finishConnect()) {
          return;
        }
        if (socket.getLocalAddress().equals(socket.getRemoteAddress())) {
          // Retries against a free local port can end up connected to themselves.
          socket.setOption(StandardSocketOptions.SO_LINGER, 0);
          throw new ConnectException("Connection refused");
        }
      }
      if (key.isWritable() && outgoing.isEmpty()) {
        unacknowledged = false;
      }
      write();
      read();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      close();
      listener.onBroken(e);
    }
  }

  private void write() throws IOException {
    try {
      for (ByteBuffer next = outgoing.peek(); next != null; next = outgoing.peek()) {
        socket.write(next);
        if (next.hasRemaining()) {
          break;
        }
        outgoing.remove();
      }
    } catch (IOException e) {
      if (!readsToTheEnd) {
        throw e;
      }
      outgoing.clear();
      writeFailure = e;
    }
    boolean awaitsRoom = unacknowledged || !outgoing.isEmpty();
    key.interestOps(SelectionKey.OP_READ | (awaitsRoom ? SelectionKey.OP_WRITE : 0));
    if (outgoing.isEmpty() && onSent != null) {
      Runnable action = onSent;
      onSent = null;
      action.run();
    }
  }

  /** Runs an action once all has been sent. */
  void whenSent(Runnable action) {
    if (outgoing.isEmpty()) {
      action.run();
    } else {
      onSent = action;
    }
  }

  private void read() throws IOException {
    if (!key.isValid()) {
      return;
    }
    if (body == null) {
      if (!fill(header)) {
        return;
      }
      int length = Short.toUnsignedInt(header.getShort(0));
      if (length > maxBodyBytes || !TYPES.containsKey(typeCode())) {
        throw new ProtocolException("it does not speak JFabric's protocol");
      }
      body = ByteBuffer.allocate(length);
    }
    ByteBuffer message = body;
    if (fill(message)) {
      Type type = requireNonNull(TYPES.get(typeCode()));
      header.clear();
      body = null;
      listener.onMessage(type, message.flip());
    }
  }

  private int typeCode() {
    return Byte.toUnsignedInt(header.get(2));
  }

  private boolean fill(ByteBuffer buffer) throws IOException {
    if (buffer.hasRemaining() && socket.read(buffer) < 0) {
      throw writeFailure != null ? writeFailure : new EOFException("it closed the connection");
    }
    return !buffer.hasRemaining();
  }
}
