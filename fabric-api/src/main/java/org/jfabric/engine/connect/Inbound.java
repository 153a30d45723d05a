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
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** The acceptor's side of one handshake. */
final class Inbound extends Handshake {
  /** Longer than a device takes to give up. */
  private static final Duration LONGEST_TRIAL = Duration.ofSeconds(5);

  private final ControlLoop.Timer deadline;
  private @Nullable Carrier carrier;
  private @Nullable ByteBuffer token;
  private @Nullable SocketChannel joined;
  private byte @Nullable [] dialerName;

  Inbound(Bootstrap bootstrap) {
    super(bootstrap);
    expected = ControlChannel.Type.HELLO;
    deadline =
        bootstrap.loop.schedule(
            bootstrap.options.get(EndpointOptions.HANDSHAKE_TIMEOUT),
            () -> end("its handshake took too long"));
  }

  @Override
  public void onMessage(ControlChannel.Type type, ByteBuffer body) throws IOException {
    if (type == ControlChannel.Type.JOIN && expected == ControlChannel.Type.HELLO) {
      onJoin(body);
      return;
    }
    checkExpected(type);
    switch (type) {
      case HELLO -> onHello(body);
      case PROOF -> onProof(body);
      case REQUEST -> onRequest(Identity.decode(body));
      case NAME -> {
        expected = null;
        dialerName = take(body, body.remaining());
        linkIfComplete();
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
    dialerNonce = take(body, NONCE_BYTES);
    acceptorNonce = Secret.randomBytes(NONCE_BYTES);
    expected = ControlChannel.Type.PROOF;
    channel().send(ControlChannel.Type.CHALLENGE, acceptorNonce);
  }

  private void onProof(ByteBuffer body) throws IOException {
    if (!isProof(body, DIALER_PROOF)) {
      bootstrap.warnOfStranger(channel().remoteAddress(), bootstrap.secret.mismatch());
      channel().send(ControlChannel.Type.WRONG_SECRET);
      end("its secret differs");
      return;
    }
    bootstrap.strangers.remove(this);
    channel().trust();
    expected = ControlChannel.Type.REQUEST;
    channel().send(ControlChannel.Type.WELCOME, prove(ACCEPTOR_PROOF), bootstrap.identity.encode());
  }

  private void onRequest(Identity peer) throws IOException {
    Carrier chosen =
        bootstrap.carriers.stream()
            .filter(own -> peer.carriers().equals(List.of(own.name)))
            .findFirst()
            .orElseThrow(() -> new ProtocolException("it chose a provider that was not offered"));
    carrier = chosen;
    String refusal = bootstrap.switchboard.refusal(peer);
    if (refusal != null) {
      refuse(refusal);
      return;
    }
    Handshake rival = bootstrap.claims.get(peer.incarnation());
    if (bootstrap.switchboard.isLinked(peer) || (rival != null && !rival.yieldsToPeer())) {
      channel().send(ControlChannel.Type.BUSY);
      end("another connection came first");
      return;
    }
    claim(peer);
    if (chosen.usesSocket) {
      token = ByteBuffer.wrap(prove(JOIN_TOKEN));
      bootstrap.joins.put(token, this);
    }
    expected = ControlChannel.Type.NAME;
    channel().send(ControlChannel.Type.ACCEPT);
  }

  /** This connection is another handshake's second one. */
  private void onJoin(ByteBuffer body) throws IOException {
    Inbound first = bootstrap.joins.remove(body);
    if (first == null) {
      throw new ProtocolException("its token is unknown");
    }
    bootstrap.strangers.remove(this);
    bootstrap.handshakes.remove(this);
    deadline.cancel();
    first.joined = channel().detach();
    first.linkIfComplete();
  }

  private void linkIfComplete() {
    if (dialerName == null || (requireNonNull(carrier).usesSocket && joined == null)) {
      return;
    }
    SocketChannel socket = joined;
    joined = null;
    try {
      byte[] name = openLink(requireNonNull(carrier), false, socket);
      connectLink(dialerName);
      if (remote().onTrial()) {
        channel().send(ControlChannel.Type.NAME, name);
        awaitTrial();
      } else {
        attachAndSend(ControlChannel.Type.NAME, name);
      }
    } catch (IOException e) {
      refuse(Closing.describe(e));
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
                bootstrap.options.get(EndpointOptions.HANDSHAKE_TIMEOUT).dividedBy(2),
                bootstrap.options.get(EndpointOptions.CONNECT_TIMEOUT).dividedBy(2)));
    ControlLoop.Timer giveUp =
        bootstrap.loop.schedule(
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
      expected = ControlChannel.Type.READY;
      channel().send(type, parts);
    } catch (IOException e) {
      refuse(Closing.describe(e));
    }
  }

  @Override
  public void onBroken(Throwable cause) {
    end(Closing.describe(cause));
  }

  @Override
  void onEnd() {
    deadline.cancel();
    if (bootstrap.strangers.remove(this)) {
      bootstrap.rejected.incrementAndGet();
    }
    if (token != null) {
      bootstrap.joins.remove(token);
    }
    Closing.quietly(joined);
  }
}
