package org.jfabric.engine.connect;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** The acceptor's side of one handshake. */
final class Inbound extends Handshake implements Descriptors.Newcomer {
  /** Longer than a device takes to give up. */
  private static final Duration LONGEST_TRIAL = Duration.ofSeconds(5);

  /** How long a second connection may take, once it is likely to have been dropped. */
  private static final Duration WAIT_FOR_JOIN = Duration.ofSeconds(2);

  private final Bootstrap bootstrap;
  private final long acceptedAt = System.nanoTime();
  private final long rejectedBefore;
  private final ControlLoop.Timer deadline;
  private @Nullable Carrier carrier;
  private @Nullable ByteBuffer token;
  private @Nullable SocketChannel joined;
  private byte @Nullable [] dialerName;

  Inbound(Side side, Bootstrap bootstrap) {
    super(side);
    this.bootstrap = bootstrap;
    rejectedBefore = bootstrap.rejectedConnections();
    expect(ControlChannel.Type.HELLO);
    deadline =
        side()
            .loop()
            .schedule(
                side().options().get(EndpointOptions.HANDSHAKE_TIMEOUT),
                () -> end("its handshake took too long"));
  }

  @Override
  public long ageNanos() {
    return System.nanoTime() - acceptedAt;
  }

  @Override
  public void makeWay() {
    end("its descriptor was needed");
  }

  @Override
  void onStep(ControlChannel.Type type, ByteBuffer body) throws IOException {
    if (type == ControlChannel.Type.JOIN && expects(ControlChannel.Type.HELLO)) {
      onJoin(body);
      return;
    }
    checkExpected(type);
    switch (type) {
      case HELLO -> onHello(body);
      case PROOF -> onProof(body);
      case REQUEST -> onRequest(Identity.decode(body));
      case NAME -> {
        expect(null);
        dialerName = take(body, body.remaining());
        linkIfComplete();
        if (awaitsJoin()) {
          side().loop().schedule(WAIT_FOR_JOIN, this::endIfJoinIsLost);
        }
      }
      default -> {
        deadline.cancel();
        startLink();
      }
    }
  }

  private void onHello(ByteBuffer body) throws IOException {
    if (body.getInt() != MAGIC) {
      throw new ProtocolException("it does not speak JFabric's protocol");
    }
    int version = body.getInt();
    if (version != Frame.WIRE_VERSION) {
      String why =
          "the acceptor speaks wire version "
              + Frame.WIRE_VERSION
              + " and the dialer "
              + version
              + ". Run the same release of JFabric on both sides";
      bootstrap.warnOfStranger(channel().remoteAddress(), why);
      refuse(why);
      return;
    }
    descriptors().heardFrom(this);
    byte[] nonce = Secret.randomBytes(NONCE_BYTES);
    useNonces(take(body, NONCE_BYTES), nonce);
    expect(ControlChannel.Type.PROOF);
    channel().send(ControlChannel.Type.CHALLENGE, nonce);
  }

  private void onProof(ByteBuffer body) throws IOException {
    if (!isProof(body, DIALER_PROOF)) {
      bootstrap.warnOfStranger(channel().remoteAddress(), side().secret().mismatch());
      channel().send(ControlChannel.Type.WRONG_SECRET);
      end("its secret differs");
      return;
    }
    bootstrap.admit(this);
    channel().trust();
    expect(ControlChannel.Type.REQUEST);
    channel().send(ControlChannel.Type.WELCOME, prove(ACCEPTOR_PROOF), side().identity().encode());
  }

  private void onRequest(Identity peer) throws IOException {
    Carrier chosen =
        side().carriers().stream()
            .filter(own -> peer.carriers().equals(List.of(own.name())))
            .findFirst()
            .orElseThrow(() -> new ProtocolException("it chose a provider that was not offered"));
    carrier = chosen;
    String refusal = side().switchboard().refusal(peer);
    if (refusal != null) {
      refuse(refusal);
      return;
    }
    Handshake rival = side().registry().connectionTo(peer);
    if (side().switchboard().isLinked(peer) || (rival != null && !rival.yieldsToPeer())) {
      channel().send(ControlChannel.Type.BUSY);
      end("another connection came first");
      return;
    }
    if (!descriptors().fits(Descriptors.PER_LINK)) {
      bootstrap.turnAway(this);
      return;
    }
    descriptors().keep(this);
    descriptors().promise(this, Descriptors.PER_LINK - 1);
    claim(peer);
    if (chosen.usesSocket()) {
      token = ByteBuffer.wrap(prove(JOIN_TOKEN));
      bootstrap.expectJoin(token, this);
    }
    expect(ControlChannel.Type.NAME);
    channel().send(ControlChannel.Type.ACCEPT);
  }

  /** This connection is another handshake's second one. */
  private void onJoin(ByteBuffer body) throws IOException {
    Inbound first = bootstrap.takeJoin(body);
    if (first == null) {
      throw new ProtocolException("its token is unknown");
    }
    bootstrap.admit(this);
    deadline.cancel();
    descriptors().keep(this);
    descriptors().promise(first, 0);
    first.joined = detach();
    first.linkIfComplete();
  }

  private boolean awaitsJoin() {
    return token != null && bootstrap.expectsJoin(token);
  }

  /**
   * It was a stranger until its token came, and may have had to make way. The dialer tries again.
   */
  private void endIfJoinIsLost() {
    if (awaitsJoin() && bootstrap.rejectedConnections() != rejectedBefore) {
      end("its second connection was dropped");
    }
  }

  private Descriptors descriptors() {
    return side().loop().descriptors();
  }

  private void linkIfComplete() {
    if (dialerName == null || (requireNonNull(carrier).usesSocket() && joined == null)) {
      return;
    }
    if (!descriptors().fits(0)) { // The links before it have taken more than they were promised.
      bootstrap.turnAway(this);
      return;
    }
    SocketChannel socket = joined;
    joined = null;
    try {
      byte[] name = openLink(requireNonNull(carrier), false, socket);
      connectLink(dialerName);
      descriptors().settle(this);
      if (remote().onTrial()) {
        channel().send(ControlChannel.Type.NAME, name);
        awaitTrial();
      } else {
        attachAndSend(ControlChannel.Type.NAME, name);
      }
    } catch (IOException e) {
      onSetUpFailed(e);
    }
  }

  /**
   * Only this side times a trial, so the two cannot differ on its outcome. The next provider needs
   * time too.
   */
  private void awaitTrial() {
    Duration time =
        Collections.min(
            List.of(
                LONGEST_TRIAL,
                side().options().get(EndpointOptions.HANDSHAKE_TIMEOUT).dividedBy(2),
                side().options().get(EndpointOptions.CONNECT_TIMEOUT).dividedBy(2)));
    ControlLoop.Timer giveUp =
        side()
            .loop()
            .schedule(
                time,
                () -> {
                  if (!hasEnded()) {
                    refuse("no frame got through in " + time.toMillis() + " ms");
                  }
                });
    tryLink(
        () -> {
          giveUp.cancel();
          attachAndSend(ControlChannel.Type.HEARD);
        },
        this::refuse);
  }

  private void attachAndSend(ControlChannel.Type type, byte[]... parts) {
    try {
      attachLink();
      expect(ControlChannel.Type.READY);
      channel().send(type, parts);
    } catch (IOException e) {
      onSetUpFailed(e);
    }
  }

  /** A refusal is final, and a full heap is not. The dialer tries again if it hears nothing. */
  private void onSetUpFailed(IOException cause) {
    if (Heap.hasRunOutSince(acceptedAt)) {
      onBroken(cause);
    } else {
      refuse(Closing.describe(cause));
    }
  }

  @Override
  public void onBroken(Throwable cause) {
    end(Closing.describe(cause));
    if (cause instanceof Error) {
      bootstrap.warn("A connection was dropped, because this side failed with " + cause + ".");
    }
  }

  @Override
  void onEnd() {
    deadline.cancel();
    descriptors().dropped(this);
    descriptors().settle(this);
    bootstrap.forget(this, token);
    Closing.quietly(joined);
  }
}
