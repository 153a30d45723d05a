package org.jfabric.engine.connect;

import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.log.Log;
import org.jspecify.annotations.Nullable;

/** One endpoint's control connections. Its public methods may be called from any thread. */
public final class Bootstrap {
  private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
  private static final long WARNING_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Side side;
  private final AtomicLong rejected = new AtomicLong();

  /** Connections that have not proved the secret, oldest first. */
  private final Set<Inbound> strangers = new LinkedHashSet<>();

  /** Handshakes that wait for their second connection, by its token. */
  private final Map<ByteBuffer, Inbound> joins = new HashMap<>();

  private final Listener listener;
  private final CountDownLatch closed = new CountDownLatch(1);
  private long warnedAt = System.nanoTime() - WARNING_PAUSE_NANOS;

  public Bootstrap(
      ControlLoop loop,
      Listener listener,
      EndpointOptions options,
      Secret secret,
      List<Carrier> carriers,
      Switchboard switchboard) {
    this.listener = listener;
    Identity identity =
        new Identity(
            listener.address(),
            Hosts.MACHINE,
            carriers.stream().map(Carrier::name).toList(),
            false);
    side =
        new Side(loop, options, secret, identity, carriers, switchboard, new Handshake.Registry());
  }

  public void listen() {
    side.loop().execute(this::watchListener);
  }

  public Dial dial(Address address, List<InetSocketAddress> targets, Switchboard.Caller caller) {
    Dial dial = new Dial(side, address, targets, caller);
    side.loop().execute(dial::begin);
    return dial;
  }

  public long rejectedConnections() {
    return rejected.get();
  }

  /** Starts to close the listener and every connection. */
  public void close() {
    side.loop()
        .execute(
            () -> {
              try {
                listener.close();
                side.registry().endAll("the endpoint closed");
                Closing.quietly(side.loop()::sweep);
              } finally {
                closed.countDown();
              }
            });
  }

  /** Waits, without the lock, until the port is free again. */
  public void awaitClosed() {
    Uninterruptibles.awaitUninterruptibly(closed);
  }

  /** Notes that a connection has proved the secret. */
  void admit(Inbound inbound) {
    strangers.remove(inbound);
  }

  void expectJoin(ByteBuffer token, Inbound first) {
    joins.put(token, first);
  }

  @Nullable Inbound takeJoin(ByteBuffer token) {
    return joins.remove(token);
  }

  /** Forgets a connection that has ended, and counts it if it was never admitted. */
  void forget(Inbound inbound, @Nullable ByteBuffer token) {
    if (strangers.remove(inbound)) {
      rejected.incrementAndGet();
    }
    if (token != null) {
      joins.remove(token);
    }
  }

  void warnOfStranger(InetSocketAddress from, String why) {
    warn(
        "Refused a connection from "
            + InetAddresses.toAddrString(from.getAddress())
            + ": "
            + why
            + ".");
  }

  /** Logs, but not so often that a stranger can flood the log. */
  private void warn(String message) {
    if (System.nanoTime() - warnedAt >= WARNING_PAUSE_NANOS) {
      warnedAt = System.nanoTime();
      Log.write(Level.WARNING, message);
    }
  }

  private void watchListener() {
    watchListener(SelectionKey.OP_ACCEPT);
  }

  private void watchListener(int operations) {
    try {
      if (listener.socket().isOpen()) {
        side.loop().watch(listener.socket(), operations, this::accept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    try {
      SocketChannel socket = listener.socket().accept();
      if (socket == null) {
        return;
      }
      if (strangers.size() >= side.options().get(EndpointOptions.HANDSHAKES)) {
        Inbound oldest = strangers.iterator().next();
        String why =
            "it was the oldest of too many that have not proved the secret. If they are peers,"
                + " raise the option "
                + EndpointOptions.HANDSHAKES;
        warnOfStranger(oldest.channel().remoteAddress(), why);
        oldest.end(why);
      }
      Inbound inbound = new Inbound(side, this);
      inbound.use(new ControlChannel(side.loop(), socket, inbound));
      strangers.add(inbound);
    } catch (IOException e) {
      // Out of descriptors, the listener stays ready; pausing keeps this thread from spinning.
      warn(
          "A connection cannot be accepted for now ("
              + Closing.describe(e)
              + "). Raise the limit on open files (ulimit -n).");
      watchListener(0);
      side.loop().schedule(ACCEPT_PAUSE, this::watchListener);
    }
  }
}
