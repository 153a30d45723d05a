package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jfabric.api.EndpointOptions;
import org.jspecify.annotations.Nullable;

/**
 * One control connection. After the handshake it stays open and mostly idle, so that the kernel
 * judges whether the host of a paused peer is there. Once a side has attached its link, it may send
 * and receive ENDED, questions and reports at any time.
 *
 * <pre>
 * dialer    HELLO             PROOF           REQUEST          [JOIN] NAME       [frame]         READY
 * acceptor         CHALLENGE         WELCOME           ACCEPT               NAME         [HEARD]
 * </pre>
 */
abstract class Handshake implements ControlChannel.Listener, Switchboard.Line {
  /** An endpoint's open control connections. */
  static final class Registry {
    private final Set<Handshake> open = new HashSet<>();

    /** The one connection to each peer, by its incarnation. */
    private final Map<Long, Handshake> claims = new HashMap<>();

    @Nullable Handshake connectionTo(Identity peer) {
      return claims.get(peer.incarnation());
    }

    void endAll(String cause) {
      List.copyOf(open).forEach(handshake -> handshake.end(cause));
    }
  }

  static final int MAGIC = 0x4a464142; // "JFAB"
  static final int NONCE_BYTES = 16;
  static final String DIALER_PROOF = "dialer";
  static final String ACCEPTOR_PROOF = "acceptor";
  static final String JOIN_TOKEN = "join";
  private static final int MAX_REFUSAL_CHARS = 300;
  private static final int MAX_CAUSE_CHARS = 500;

  private final Side side;
  private byte[] dialerNonce = {};
  private byte[] acceptorNonce = {};
  private ControlChannel.@Nullable Type expected;
  private @Nullable ControlChannel channel;
  private @Nullable Identity remote;
  private Switchboard.@Nullable Attachment attachment;
  private Switchboard.@Nullable LineListener listener;
  private @Nullable Carrier linkedBy;
  private @Nullable String causeFromPeer;
  private boolean attached;
  private boolean started;
  private boolean explained;
  private boolean ended;

  Handshake(Side side) {
    this.side = side;
  }

  /** Takes a message of the handshake proper. */
  abstract void onStep(ControlChannel.Type type, ByteBuffer body) throws IOException;

  /** Frees what the subclass holds. */
  abstract void onEnd();

  /** Returns whether a connection from the same peer may take this one's place. */
  boolean yieldsToPeer() {
    return false;
  }

  @Override
  public final void onMessage(ControlChannel.Type type, ByteBuffer body) throws IOException {
    if (!attached) {
      onStep(type, body);
      return;
    }
    switch (type) {
      case ENDED -> {
        if (causeFromPeer == null) {
          causeFromPeer = Ascii.truncate(ControlChannel.text(body), MAX_CAUSE_CHARS, "...");
        }
        hangUp(); // It is queued, so an explanation that is queued already still leaves first.
      }
      case TAKE_IN -> answer(Switchboard.Question.TAKE_IN);
      case SPEAK_UP -> answer(Switchboard.Question.SPEAK_UP);
      case REPORT ->
          requireNonNull(listener).onReport(new Switchboard.Report(body.getLong(), body.getLong()));
      default -> onStep(type, body);
    }
  }

  private void answer(Switchboard.Question question) throws IOException {
    Switchboard.Report report = requireNonNull(listener).onQuestion(question);
    channel()
        .send(
            ControlChannel.Type.REPORT,
            Longs.toByteArray(report.taken()),
            Longs.toByteArray(report.intake()));
  }

  @Override
  public final boolean crossesNetwork() {
    return requireNonNull(linkedBy).reachesOtherHosts();
  }

  @Override
  public final void listen(Switchboard.LineListener attaching) {
    listener = attaching;
  }

  @Override
  public final void ask(Switchboard.Question question) {
    side.loop().execute(() -> send(question));
  }

  private void send(Switchboard.Question question) {
    if (ended) {
      return;
    }
    try {
      if (question == Switchboard.Question.SPEAK_UP) {
        channel().sendAcknowledged(ControlChannel.Type.SPEAK_UP);
      } else {
        channel().send(ControlChannel.Type.TAKE_IN);
      }
    } catch (IOException e) {
      end(Closing.describe(e));
    }
  }

  @Override
  public final boolean isUnacknowledged() {
    return channel().isUnacknowledged();
  }

  @Override
  public final void explain(String cause) {
    side.loop()
        .execute(
            () -> {
              if (!ended && !explained) {
                explained = true;
                tell(ControlChannel.Type.ENDED, cause, MAX_CAUSE_CHARS);
              }
            });
  }

  @Override
  public final void hangUp() {
    side.loop()
        .execute(
            () -> {
              if (isUnacknowledged()) { // Then there may never be room for the explanation.
                end("it was closed");
              } else {
                channel().whenSent(() -> end("it was closed"));
              }
            });
  }

  final Side side() {
    return side;
  }

  final void use(ControlChannel opened) {
    channel = opened;
    side.registry().open.add(this);
  }

  /** Gives up the socket, still open, and with it this connection. */
  final SocketChannel detach() {
    side.registry().open.remove(this);
    return channel().detach();
  }

  final ControlChannel channel() {
    return requireNonNull(channel);
  }

  final Identity remote() {
    return requireNonNull(remote);
  }

  final void useNonces(byte[] ofDialer, byte[] ofAcceptor) {
    dialerNonce = ofDialer;
    acceptorNonce = ofAcceptor;
  }

  final byte[] prove(String purpose) {
    return side.secret().prove(purpose, dialerNonce, acceptorNonce);
  }

  final boolean isProof(ByteBuffer body, String purpose) {
    return MessageDigest.isEqual(take(body, Secret.PROOF_BYTES), prove(purpose));
  }

  /** Becomes the one connection to this peer. */
  final void claim(Identity peer) {
    remote = peer;
    side.registry().claims.put(peer.incarnation(), this);
  }

  final void expect(ControlChannel.@Nullable Type type) {
    expected = type;
  }

  final boolean expects(ControlChannel.Type type) {
    return expected == type;
  }

  final void checkExpected(ControlChannel.Type type) throws ProtocolException {
    if (type != expected) {
      throw new ProtocolException("it does not speak JFabric's protocol");
    }
  }

  /** Opens this end of the link, and returns its name. */
  final byte[] openLink(Carrier carrier, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    linkedBy = carrier;
    attachment = side.switchboard().open(remote(), carrier, dialer, socket);
    return attachment.name();
  }

  final void connectLink(byte[] name) throws IOException {
    channel().keepAlive(side.options().get(EndpointOptions.SILENCE_TIMEOUT));
    requireNonNull(attachment).connect(name);
  }

  final void tryLink(Runnable onArrival, Consumer<String> onFailure) {
    requireNonNull(attachment).tryOut(onArrival, onFailure);
  }

  final void attachLink() throws IOException {
    requireNonNull(attachment).attach(this);
    attached = true;
    channel().readToTheEnd();
  }

  final boolean isAttached() {
    return attached;
  }

  final void startLink() {
    expected = null;
    started = true;
    requireNonNull(attachment).start();
  }

  /** Tells the other side why there will be no link, and ends. */
  final void refuse(String why) {
    tell(ControlChannel.Type.REFUSAL, why, MAX_REFUSAL_CHARS);
    end(why);
  }

  private void tell(ControlChannel.Type type, String text, int maxChars) {
    try {
      channel().send(type, Ascii.truncate(text, maxChars, "...").getBytes(UTF_8));
    } catch (IOException e) {
      // It has gone already, so there is nobody to tell.
    }
  }

  final boolean hasEnded() {
    return ended;
  }

  final void end(String cause) {
    if (ended) {
      return;
    }
    ended = true;
    side.registry().open.remove(this);
    if (remote != null) {
      side.registry().claims.remove(remote.incarnation(), this);
    }
    if (channel != null) {
      channel.close();
    }
    onEnd();
    if (isCutOff()) {
      requireNonNull(listener).onCutOff(!channel().hasTimedOut());
    } else if (attachment != null) {
      attachment.lost(requireNonNullElse(causeFromPeer, cause), causeFromPeer != null);
    }
  }

  /** A reset may be the peer's death, of which a link without a socket has no other word. */
  private boolean isCutOff() {
    return started
        && causeFromPeer == null
        && crossesNetwork()
        && (requireNonNull(linkedBy).usesSocket()
            ? channel().hasBrokenOnTheWay()
            : channel().hasTimedOut());
  }

  static byte[] take(ByteBuffer body, int count) {
    byte[] bytes = new byte[count];
    body.get(bytes);
    return bytes;
  }
}
