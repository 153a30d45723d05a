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
import java.util.HashSet;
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

/** One endpoint's control connections. Its public methods may be called from any thread. */
public final class Bootstrap {
  private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
  private static final long WARNING_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  final ControlLoop loop;
  final EndpointOptions options;
  final Secret secret;
  final Identity identity;
  final List<Carrier> carriers;
  final Switchboard switchboard;
  final AtomicLong rejected = new AtomicLong();
  final Set<Handshake> handshakes = new HashSet<>();

  /** Connections that have not proved the secret, oldest first. */
  final Set<Inbound> strangers = new LinkedHashSet<>();

  /** The one connection to each peer, by its incarnation. */
  final Map<Long, Handshake> claims = new HashMap<>();

  /** Handshakes that wait for their second connection, by its token. */
  final Map<ByteBuffer, Inbound> joins = new HashMap<>();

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
    this.loop = loop;
    this.listener = listener;
    this.options = options;
    this.secret = secret;
    this.carriers = carriers;
    this.switchboard = switchboard;
    this.identity =
        new Identity(
            listener.address(),
            Hosts.MACHINE,
            carriers.stream().map(carrier -> carrier.name).toList(),
            false);
  }

  public void listen() {
    loop.execute(this::watchListener);
  }

  public Dial dial(Address address, List<InetSocketAddress> targets, Switchboard.Caller caller) {
    Dial dial = new Dial(this, address, targets, caller);
    loop.execute(dial::begin);
    return dial;
  }

  public long rejectedConnections() {
    return rejected.get();
  }

  /** Starts to close the listener and every connection. */
  public void close() {
    loop.execute(
        () -> {
          try {
            listener.close();
            List.copyOf(handshakes).forEach(handshake -> handshake.end("the endpoint closed"));
            Closing.quietly(loop::sweep);
          } finally {
            closed.countDown();
          }
        });
  }

  /** Waits, without the lock, until the port is free again. */
  public void awaitClosed() {
    Uninterruptibles.awaitUninterruptibly(closed);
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
      if (listener.socket.isOpen()) {
        loop.watch(listener.socket, operations, this::accept);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void accept() {
    try {
      SocketChannel socket = listener.socket.accept();
      if (socket == null) {
        return;
      }
      if (strangers.size() >= options.get(EndpointOptions.HANDSHAKES)) {
        Inbound oldest = strangers.iterator().next();
        String why =
            "it was the oldest of too many that have not proved the secret. If they are peers,"
                + " raise the option "
                + EndpointOptions.HANDSHAKES;
        warnOfStranger(oldest.channel().remoteAddress(), why);
        oldest.end(why);
      }
      Inbound inbound = new Inbound(this);
      inbound.use(new ControlChannel(loop, socket, inbound));
      strangers.add(inbound);
    } catch (IOException e) {
      // Out of descriptors, the listener stays ready; pausing keeps this thread from spinning.
      warn(
          "A connection cannot be accepted for now ("
              + Closing.describe(e)
              + "). Raise the limit on open files (ulimit -n).");
      watchListener(0);
      loop.schedule(ACCEPT_PAUSE, this::watchListener);
    }
  }
}
