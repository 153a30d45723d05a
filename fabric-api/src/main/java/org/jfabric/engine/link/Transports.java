package org.jfabric.engine.link;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's transports, each opened when a link first needs it. Opening and closing a provider
 * is slow, so those methods are called without the lock, one at a time.
 */
public final class Transports {
  private final Reactor reactor;
  private final ProviderContext context;
  private final ScratchPool scratch;
  private final OpenTransport toSelf;
  private final Map<Carrier, OpenTransport> opened = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable ByteBuffer> selfBuffer = new AtomicReference<>();
  private boolean isClosed;

  public Transports(
      EndpointOptions options, InetAddress localAddress, Reactor reactor, ScratchPool scratch) {
    this.reactor = reactor;
    context = new ProviderContext(options, localAddress, reactor);
    this.scratch = scratch;
    toSelf = new OpenTransport("self", this::openSelfLink, scratch);
  }

  /** Called without the lock. */
  @CanIgnoreReturnValue
  public OpenTransport open(Carrier carrier) throws IOException {
    OpenTransport known = opened.get(carrier);
    if (known != null) {
      return known;
    }
    OpenTransport transport;
    try {
      transport =
          new OpenTransport(
              carrier.name(), requireNonNull(carrier.provider().open(context)), scratch);
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new IOException(carrier.name() + " cannot open an endpoint: " + Closing.describe(e), e);
    }
    opened.put(carrier, transport);
    reactor
        .mailbox()
        .run(
            () -> {
              reactor.addTransport(transport);
              scratch.addUser();
            });
    return transport;
  }

  /** Allocates what the next link to the endpoint itself needs. Called without the lock. */
  public synchronized void prepareSelfLink() {
    try {
      if (!isClosed && selfBuffer.get() == null) {
        keepSelfBuffer(context.allocate(SelfLink.BUFFER_BYTES));
      }
    } catch (IOException e) {
      // The link tries again, and fails with the cause.
    }
  }

  public OpenTransport toSelf() {
    return toSelf;
  }

  private Link openSelfLink(LinkContext link) throws IOException {
    ByteBuffer prepared = selfBuffer.getAndSet(null);
    return new SelfLink(
        (GuardedLink) link,
        prepared != null ? prepared : context.allocate(SelfLink.BUFFER_BYTES),
        this::keepSelfBuffer);
  }

  private void keepSelfBuffer(ByteBuffer buffer) {
    if (!selfBuffer.compareAndSet(null, buffer)) {
      context.free(buffer);
    }
  }

  public void failLinks(Throwable cause) {
    toSelf.failLinks(cause);
    opened.values().forEach(transport -> transport.failLinks(cause));
  }

  /** Called without the lock, once no link is being set up. */
  public void close() {
    reactor
        .mailbox()
        .run(
            () -> {
              toSelf.release();
              opened.values().forEach(reactor::removeTransport);
              opened.values().forEach(OpenTransport::release);
            });
    opened.values().forEach(transport -> Closing.quietly(transport.provided()::close));
    reactor.mailbox().run(() -> scratch.removeUsers(opened.size()));
    opened.clear();
    freeMemory();
  }

  private synchronized void freeMemory() {
    isClosed = true;
    selfBuffer.set(null);
    context.freeAll();
  }
}
