package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.function.Consumer;
import org.jfabric.api.EndpointOptions;
import org.jspecify.annotations.Nullable;

/**
 * One control connection. After the handshake it stays open and idle, so that the kernel judges
 * liveness and a paused peer is not taken for dead.
 *
 * <pre>
 * dialer    HELLO             PROOF           REQUEST          [JOIN] NAME       [frame]         READY
 * acceptor         CHALLENGE         WELCOME           ACCEPT               NAME         [HEARD]
 * </pre>
 */
abstract class Handshake implements ControlChannel.Listener {
  static final int MAGIC = 0x4a464142; // "JFAB"
  static final int NONCE_BYTES = 16;
  static final String DIALER_PROOF = "dialer";
  static final String ACCEPTOR_PROOF = "acceptor";
  static final String JOIN_TOKEN = "join";
  private static final int MAX_REFUSAL_CHARS = 300;

  final Bootstrap bootstrap;
  byte[] dialerNonce = {};
  byte[] acceptorNonce = {};
  ControlChannel.@Nullable Type expected;
  private @Nullable ControlChannel channel;
  private @Nullable Identity remote;
  private Switchboard.@Nullable Attachment attachment;
  private boolean ended;

  Handshake(Bootstrap bootstrap) {
    this.bootstrap = bootstrap;
  }

  /** Frees what the subclass holds. */
  abstract void onEnd();

  /** Returns whether a connection from the same peer may take this one's place. */
  boolean yieldsToPeer() {
    return false;
  }

  final void use(ControlChannel opened) {
    channel = opened;
    bootstrap.handshakes.add(this);
  }

  final ControlChannel channel() {
    return requireNonNull(channel);
  }

  final Identity remote() {
    return requireNonNull(remote);
  }

  final byte[] prove(String purpose) {
    return bootstrap.secret.prove(purpose, dialerNonce, acceptorNonce);
  }

  final boolean isProof(ByteBuffer body, String purpose) {
    return MessageDigest.isEqual(take(body, Secret.PROOF_BYTES), prove(purpose));
  }

  /** Becomes the one connection to this peer. */
  final void claim(Identity peer) {
    remote = peer;
    bootstrap.claims.put(peer.incarnation(), this);
  }

  final void checkExpected(ControlChannel.Type type) throws ProtocolException {
    if (type != expected) {
      throw new ProtocolException("it does not speak JFabric's protocol");
    }
  }

  /** Opens this end of the link, and returns its name. */
  final byte[] openLink(Carrier carrier, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    attachment = bootstrap.switchboard.open(remote(), carrier, dialer, socket);
    return attachment.name();
  }

  final void connectLink(byte[] name) throws IOException {
    channel().keepAlive(bootstrap.options.get(EndpointOptions.SILENCE_TIMEOUT));
    requireNonNull(attachment).connect(name);
  }

  final void tryLink(Runnable onArrival, Consumer<String> onFailure) {
    requireNonNull(attachment).tryOut(onArrival, onFailure);
  }

  final void attachLink() throws IOException {
    requireNonNull(attachment).attach(() -> bootstrap.loop.execute(() -> end("it was closed")));
  }

  final void startLink() {
    expected = null;
    requireNonNull(attachment).start();
  }

  /** Tells the other side why there will be no link, and ends. */
  final void refuse(String why) {
    try {
      channel()
          .send(
              ControlChannel.Type.REFUSAL,
              Ascii.truncate(why, MAX_REFUSAL_CHARS, "...").getBytes(UTF_8));
    } catch (IOException e) {
      // It has gone already, so there is nobody to tell.
    }
    end(why);
  }

  final boolean hasEnded() {
    return ended;
  }

  final void end(String cause) {
    if (ended) {
      return;
    }
    ended = true;
    bootstrap.handshakes.remove(this);
    if (remote != null) {
      bootstrap.claims.remove(remote.incarnation(), this);
    }
    if (channel != null) {
      channel.close();
    }
    onEnd();
    if (attachment != null) {
      attachment.lost(cause);
    }
  }

  static byte[] take(ByteBuffer body, int count) {
    byte[] bytes = new byte[count];
    body.get(bytes);
    return bytes;
  }

  /** Returns a refusal's text, which may come from a stranger, made safe to print. */
  static String text(ByteBuffer body) {
    return CharMatcher.javaIsoControl().replaceFrom(UTF_8.decode(body), ' ');
  }
}
