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
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.log.Log;
import org.jspecify.annotations.Nullable;

/** One endpoint's control connections. Its public methods may be called from any thread. */
public final class Bootstrap {
  private static final Duration ACCEPT_PAUSE = Duration.ofMillis(100);
  private static final Duration WAIT_FOR_NEWCOMERS = Duration.ofMillis(1);
  private static final long WARNING_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Side side;
  private final AtomicLong rejected = new AtomicLong();

  /** Connections that have not proved the secret, oldest first. */
  private final Set<Inbound> strangers = new LinkedHashSet<>();

  /** Handshakes that wait for their second connection, by its token. */
  private final Map<ByteBuffer, Inbound> joins = new HashMap<>();

  private final Listener listener;
  private final Descriptors descriptors;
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
    descriptors = loop.descriptors();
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

  /** Tells a connection that there are no descriptors for its link. */
  void turnAway(Inbound inbound) {
    inbound.refuse(descriptors.shortage("its process"));
    descriptors.warnOnce();
  }

  void expectJoin(ByteBuffer token, Inbound first) {
    joins.put(token, first);
  }

  boolean expectsJoin(ByteBuffer token) {
    return joins.containsKey(token);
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
  void warn(String message) {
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
      descriptors.holdSpares();
      if (descriptors.makeWay()) {
        acceptOne();
      } else {
        pauseAccepting(WAIT_FOR_NEWCOMERS); // The next one waits in the kernel's queue.
      }
    } catch (IOException | RuntimeException | Error e) {
      Heap.await(Heap.CALL_PATIENCE_NANOS);
      pauseAccepting(ACCEPT_PAUSE); // The listener stays ready, and this thread would spin.
      warn("A connection cannot be accepted for now: " + Closing.describe(e) + ".");
    }
  }

  private void acceptOne() throws IOException {
    // While a second connection is due, only its first message tells it from a new peer's.
    boolean isFull = joins.isEmpty() && !descriptors.fits(Descriptors.PER_LINK);
    SocketChannel socket;
    try {
      socket = listener.socket().accept();
    } catch (IOException noDescriptor) {
      descriptors.releaseSpares();
      side.loop().execute(this::regainSpares);
      socket = listener.socket().accept();
      isFull = true;
    }
    if (socket == null) {
      return;
    }
    Inbound inbound = welcome(socket);
    if (isFull) {
      turnAway(inbound);
    } else if (strangers.size() > side.options().get(EndpointOptions.HANDSHAKES)) {
      Inbound oldest = strangers.iterator().next();
      String why =
          "it was the oldest of too many that have not proved the secret. If they are peers,"
              + " raise the option "
              + EndpointOptions.HANDSHAKES;
      warnOfStranger(oldest.channel().remoteAddress(), why);
      oldest.end(why);
    }
  }

  private Inbound welcome(SocketChannel socket) throws IOException {
    try {
      Inbound inbound = new Inbound(side, this);
      inbound.use(new ControlChannel(side.loop(), socket, inbound));
      strangers.add(inbound);
      descriptors.accepted(inbound);
      return inbound;
    } catch (RuntimeException | Error e) {
      Closing.quietly(socket);
      throw e;
    }
  }

  private void regainSpares() {
    Closing.quietly(side.loop()::sweep);
    descriptors.holdSpares();
  }

  private void pauseAccepting(Duration time) {
    side.loop().schedule(time, this::watchListener); // First, so that a failure leaves it watched.
    watchListener(0);
  }
}
