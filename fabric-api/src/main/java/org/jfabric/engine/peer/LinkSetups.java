package org.jfabric.engine.peer;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.OpenTransport;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.progress.Reactor;
import org.jspecify.annotations.Nullable;

/** An endpoint as its handshakes see it. Called on the control thread, without the lock. */
public final class LinkSetups implements Switchboard {
  private final Reactor reactor;
  private final Timers timers;
  private final Transports transports;
  private final Linker linker;
  private final Teardown teardown;

  public LinkSetups(
      Reactor reactor, Timers timers, Transports transports, Linker linker, Teardown teardown) {
    this.reactor = reactor;
    this.timers = timers;
    this.transports = transports;
    this.linker = linker;
    this.teardown = teardown;
  }

  @Override
  public @Nullable String refusal(Identity remote) {
    return timers.mailbox().get(() -> linker.refusal(remote.address())).orElse(null);
  }

  @Override
  public boolean isLinked(Identity remote) {
    return timers.mailbox().get(() -> linker.isLinked(remote.address()));
  }

  @Override
  public Attachment open(
      Identity remote, Carrier carrier, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    LinkSetup setup;
    try {
      String flaw = carrier.flaw();
      if (!flaw.isEmpty()) {
        throw new IOException(carrier.name() + " is not usable: " + flaw);
      }
      OpenTransport transport = transports.open(carrier);
      setup =
          timers
              .mailbox()
              .ask(
                  () ->
                      new LinkSetup(
                          remote.address(),
                          new GuardedLink(reactor, transport, dialer, socket),
                          linker,
                          teardown,
                          timers));
    } catch (IOException | RuntimeException | Error e) {
      Closing.quietly(socket);
      throw e;
    }
    setup.openLink();
    return setup;
  }
}
