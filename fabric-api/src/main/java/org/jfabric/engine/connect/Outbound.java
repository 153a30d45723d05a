package org.jfabric.engine.connect;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SocketChannel;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** The dialer's side of one handshake. */
final class Outbound extends Handshake {

  /** The most that it opens: two sockets, and a file of the provider's. */
  static final int DESCRIPTORS = 3;

  private final Dial dial;
  private final InetSocketAddress target;
  private final byte[] nonce = Secret.randomBytes(NONCE_BYTES);
  private @Nullable ControlChannel second;
  private boolean onTrial;
  private final long begunAt = System.nanoTime();

  Outbound(Side side, Dial dial, InetSocketAddress target) {
    super(side);
    this.dial = dial;
    this.target = target;
  }

  void begin() {
    try {
      side().loop().descriptors().promise(this, DESCRIPTORS);
      use(ControlChannel.connect(side().loop(), target, this));
      side().loop().descriptors().opened(this);
      expect(ControlChannel.Type.CHALLENGE);
      channel()
          .send(
              ControlChannel.Type.HELLO,
              Ints.toByteArray(MAGIC),
              Ints.toByteArray(Frame.WIRE_VERSION),
              nonce);
    } catch (IOException | RuntimeException | Error e) {
      onBroken(e);
    }
  }

  @Override
  void onStep(ControlChannel.Type type, ByteBuffer body) throws IOException {
    if (isAttached()) {
      throw new ProtocolException("it spoke after the handshake");
    }
    switch (type) {
      case REFUSAL -> onRefusal("it refused: " + ControlChannel.text(body));
      case WRONG_SECRET -> dial.fail(Status.REJECTED, side().secret().mismatch());
      case BUSY -> retry("it still has another link to this endpoint");
      default -> {
        checkExpected(type);
        switch (type) {
          case CHALLENGE -> onChallenge(body);
          case WELCOME -> onWelcome(body);
          case ACCEPT -> onAccept();
          case HEARD -> finish();
          default -> onName(take(body, body.remaining()));
        }
      }
    }
  }

  private void onRefusal(String why) {
    if (expects(ControlChannel.Type.NAME) || expects(ControlChannel.Type.HEARD)) {
      carrierFailed(Status.REJECTED, why);
    } else {
      dial.fail(Status.REJECTED, why);
    }
  }

  private void onChallenge(ByteBuffer body) throws IOException {
    useNonces(nonce, take(body, NONCE_BYTES));
    expect(ControlChannel.Type.WELCOME);
    channel().send(ControlChannel.Type.PROOF, prove(DIALER_PROOF));
  }

  private void onWelcome(ByteBuffer body) throws IOException {
    if (!isProof(body, ACCEPTOR_PROOF)) {
      dial.fail(Status.REJECTED, side().secret().mismatch());
      return;
    }
    channel().trust();
    Identity peer = Identity.decode(body);
    if (!dial.accepts(peer)) {
      return;
    }
    if (side().registry().connectionTo(peer) != null) {
      retry("another link to it is still open");
      return;
    }
    claim(peer);
    expect(ControlChannel.Type.ACCEPT);
    Carrier carrier = dial.choice().current();
    // A provider with a socket has just been shown to reach its peer.
    onTrial = dial.choice().hasNext() && !carrier.usesSocket();
    channel()
        .send(ControlChannel.Type.REQUEST, side().identity().choosing(carrier, onTrial).encode());
  }

  /** When both sides dial at once, the lower incarnation's connection stands. */
  @Override
  boolean yieldsToPeer() {
    if (expects(ControlChannel.Type.ACCEPT)
        && remote().incarnation() < side().identity().incarnation()) {
      retry("both sides dialed at once");
      return true;
    }
    return false;
  }

  private void onAccept() throws IOException {
    expect(null);
    if (!dial.choice().current().usesSocket()) {
      offerLink(null);
      return;
    }
    ControlChannel joining = ControlChannel.connect(side().loop(), target, this);
    second = joining;
    joining.send(ControlChannel.Type.JOIN, prove(JOIN_TOKEN));
    joining.whenSent(
        () -> {
          second = null;
          offerLink(joining.detach());
        });
  }

  private void offerLink(@Nullable SocketChannel socket) {
    byte[] name;
    try {
      name = openLink(dial.choice().current(), true, socket);
    } catch (IOException e) {
      carrierFailed(Status.UNREACHABLE, Closing.describe(e));
      return;
    }
    try {
      expect(ControlChannel.Type.NAME);
      channel().send(ControlChannel.Type.NAME, name);
    } catch (IOException e) {
      onBroken(e);
    }
  }

  private void onName(byte[] name) throws IOException {
    try {
      connectLink(name);
    } catch (IOException e) {
      carrierFailed(Status.UNREACHABLE, Closing.describe(e));
      return;
    }
    if (!onTrial) {
      finish();
      return;
    }
    expect(ControlChannel.Type.HEARD);

    tryLink(() -> {}, why -> carrierFailed(Status.UNREACHABLE, why));
  }

  private void carrierFailed(Status status, String why) {
    if (isAttached() || hasEnded()) {
      return;
    }
    if (Heap.hasRunOutSince(begunAt)) {
      retry(why); // The carrier may not be to blame.
    } else if (dial.choice().hasNext()) {
      dial.choice().next(why);
      retry(why);
    } else {
      dial.fail(status, why);
    }
  }

  private void finish() throws IOException {
    try {
      attachLink();
    } catch (IOException e) {
      if (Heap.hasRunOutSince(begunAt)) {
        retry(Closing.describe(e));
      } else {
        dial.fail(Status.UNREACHABLE, Closing.describe(e));
      }
      return;
    }
    side().loop().descriptors().settle(this);
    dial.succeed();
    channel().send(ControlChannel.Type.READY);
    startLink();
  }

  @Override
  public void onBroken(Throwable cause) {
    if (isAttached()) {
      end(Closing.describe(cause));
    } else if (Heap.isLackOfMemory(cause)) {
      retry("this process is out of memory (" + Closing.describe(cause) + ")");
    } else if (cause instanceof Error || cause instanceof ClosedSelectorException) {
      dial.fail(Status.UNREACHABLE, "this side failed with " + cause + ". Open another domain");
    } else if (cause instanceof ProtocolException || !(cause instanceof IOException)) {
      dial.fail(
          Status.REJECTED,
          Closing.describe(cause) + ". Check that the port is a JFabric endpoint's");
    } else if (!hasEnded()) {
      end(Closing.describe(cause));
      dial.retry(Closing.describe(cause), cause instanceof ConnectException);
    }
  }

  private void retry(String why) {
    if (!hasEnded()) {
      end(why);
      dial.retry(why, false);
    }
  }

  @Override
  void onEnd() {
    side().loop().descriptors().settle(this);
    if (second != null) {
      second.close();
    }
  }
}
