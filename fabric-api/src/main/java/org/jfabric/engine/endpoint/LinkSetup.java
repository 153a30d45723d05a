package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/** One end of a link on its way through the handshake. Called on the control thread. */
final class LinkSetup implements Switchboard.Attachment {
  /** How long a link must be silent, after its peer has gone, to count as drained. */
  private static final Duration QUIET = Duration.ofMillis(100);

  private final Core core;
  private final PeerTable table;
  private final Identity remote;
  private final Wire wire;
  private byte[] name = {};
  private @Nullable Grant granted;
  private @Nullable Session session;

  private interface Step {
    void run() throws IOException;
  }

  LinkSetup(
      Core core,
      PeerTable table,
      Transports transports,
      Carrier carrier,
      Identity remote,
      boolean dialer,
      @Nullable SocketChannel socket)
      throws IOException {
    this.core = core;
    this.table = table;
    this.remote = remote;
    String flaw = carrier.flaw();
    core.lock.lock();
    try {
      if (!flaw.isEmpty() || table.isClosed()) {
        throw new IOException(
            flaw.isEmpty() ? "the endpoint has closed" : carrier.name + " is not usable: " + flaw);
      }
      wire = new Wire(core, transports.of(carrier), dialer, socket);
    } catch (IOException | RuntimeException | Error e) {
      Closing.quietly(socket);
      throw e;
    } finally {
      core.lock.unlock();
    }
    guarded(
        () -> {
          wire.transport.checkUsable();
          wire.use(wire.transport.transport.openLink(wire));
          name = wire.link().name();
          checkState(name.length <= Link.MAX_NAME_BYTES, "The link's name is too long.");
        });
  }

  @Override
  public byte[] name() {
    return wire.grant.write(ByteBuffer.allocate(Grant.BYTES + name.length)).put(name).array();
  }

  @Override
  public void connect(byte[] otherName) throws IOException {
    guarded(
        () -> {
          granted = Grant.read(ByteBuffer.wrap(otherName));
          wire.link().connect(Arrays.copyOfRange(otherName, Grant.BYTES, otherName.length));
        });
  }

  @Override
  public void tryOut(Runnable onArrival, Consumer<String> onFailure) {
    core.locked(wire::beginTrial);
    new LinkTrial(core, wire, onArrival, onFailure).run();
  }

  @Override
  public void attach(Runnable hangUp) throws IOException {
    guarded(() -> session = table.linker.attach(remote, requireNonNull(granted), wire, hangUp));
  }

  private void guarded(Step step) throws IOException {
    core.lock.lock();
    try {
      if (table.isClosed()) {
        throw new IOException("the endpoint has closed");
      }
      step.run();
    } catch (IOException | RuntimeException | Error e) {
      wire.close();
      throw new IOException(Closing.describe(e), e);
    } finally {
      core.lock.unlock();
    }
  }

  @Override
  public void start() {
    core.locked(
        () -> {
          if (session != null && !wire.isClosed()) {
            session.start();
          }
        });
  }

  @Override
  public void lost(String cause) {
    core.locked(() -> drainThenFail(cause, -1));
  }

  /** What the peer sent before it went may still be in the link, and is not to be lost. */
  private void drainThenFail(String cause, long arrivalsBefore) {
    if (session == null || wire.isClosed()) {
      wire.close();
      return;
    }
    session.mute();
    core.reactor.heat(wire);
    core.reactor.poll();
    long arrivals = wire.arrivals;
    if (wire.isClosed()) {
      return;
    }
    if (session.isLeaving() || arrivals == arrivalsBefore) {
      wire.breakOutput(
          new IOException(cause + ". Its process has probably died, or the network is cut"));
      core.reactor.poll();
    } else {
      core.later(QUIET, () -> drainThenFail(cause, arrivals));
    }
  }
}
