package org.jfabric.conformance.stage;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jfabric.api.EndpointOptions;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.jspecify.annotations.Nullable;

/** One end of a link with its transport, driven as the engine would but with no engine. */
public final class LinkEnd implements LinkContext, TransportContext {
  /** Takes a frame. */
  public interface Sink {
    void accept(ByteBuffer buffer, int offset, int length) throws IOException;
  }

  public Sink onFrame = (buffer, offset, length) -> {};
  public Runnable onBulkSent = () -> {};
  public Runnable onBulkReceived = () -> {};
  public Runnable onTransferDone = () -> {};

  /** What the link reported through {@link #onFailure}. */
  public @Nullable IOException failure;

  private final EndpointOptions options;
  private final boolean dialer;
  private final Selector selector = Selector.open();
  private final List<BulkPath.Registration> registrations = new ArrayList<>();
  private final boolean ownsTransport;
  private @Nullable Transport transport;
  private @Nullable SocketChannel socket;
  private @Nullable Link link;

  /** As in a domain, a wake-up ends every sleep until the next poll. */
  private volatile boolean wokenUp;

  LinkEnd(EndpointOptions options, boolean dialer) throws IOException {
    this.options = options;
    this.dialer = dialer;
    ownsTransport = true;
  }

  /** Makes an end for another link of the first one's transport. */
  LinkEnd(LinkEnd first) throws IOException {
    options = first.options;
    dialer = first.dialer;
    ownsTransport = false;
    transport = first.transport();
  }

  void openLink(Provider provider, @Nullable SocketChannel connected) throws IOException {
    if (transport == null) {
      transport = provider.open(this);
    }
    socket = connected;
    failure = null;
    link = transport.openLink(this);
  }

  public Transport transport() {
    return requireNonNull(transport);
  }

  public Link link() {
    return requireNonNull(link);
  }

  public BulkPath bulk() {
    BulkPath bulk = link().bulk();
    assertNotNull(bulk, "The provider declares BULK, but its link has no bulk path");
    return requireNonNull(bulk);
  }

  public OneSidedPath oneSided() {
    OneSidedPath path = link().oneSided();
    assertNotNull(path, "The provider declares ONE_SIDED, but its link has no one-sided path");
    return requireNonNull(path);
  }

  /** Flushes and polls a link whose other end has closed, until it notices. */
  public void pushOn() {
    try {
      if (failure == null) {
        link().flush();
        poll();
      }
    } catch (IOException gone) {
      failure = gone;
    }
  }

  public BulkPath.Registration register(ByteBuffer memory) throws IOException {
    BulkPath.Registration registration = bulk().register(memory.duplicate());
    assertNotNull(registration, "Your link refused to register plain direct memory");
    registrations.add(requireNonNull(registration));
    return registration;
  }

  /** Polls the transport and the link, and returns whether anything moved. */
  @CanIgnoreReturnValue
  public boolean poll() throws IOException {
    wokenUp = false;
    boolean moved = transport().poll();
    moved |= link != null && link.poll();
    if (failure != null) {
      throw failure;
    }
    return moved;
  }

  /** Arms both, and returns whether either has work already. */
  public boolean arm() throws IOException {
    return transport().arm() || link().arm();
  }

  /** Disarms the link as a busy domain would. */
  public void disarm() throws IOException {
    link().disarm();
    selector.selectNow(key -> {});
  }

  /** Sleeps as a domain would, and returns whether the link woke it within the time. */
  public boolean sleep(Duration time) throws IOException {
    long end = System.nanoTime() + time.toNanos();
    // A selection can be ended by the second half of a wake-up that was already acted on.
    for (long left = time.toNanos(); !wokenUp && left > 0; left = end - System.nanoTime()) {
      if (selector.select(key -> {}, TimeUnit.NANOSECONDS.toMillis(left) + 1) > 0) {
        return true;
      }
    }
    return wokenUp;
  }

  public void closeLink() throws IOException {
    if (link != null) {
      link.close();
      link = null;
    }
    if (socket != null) {
      socket.close();
    }
    selector.selectNow();
  }

  void close() throws IOException {
    if (!selector.isOpen()) {
      return;
    }
    try (selector) {
      closeLink();
      for (BulkPath.Registration registration : registrations) {
        registration.close();
      }
      if (ownsTransport && transport != null) {
        transport.close();
      }
    }
  }

  @Override
  public EndpointOptions options() {
    return options;
  }

  @Override
  public InetAddress localAddress() {
    return InetAddress.getLoopbackAddress();
  }

  @Override
  public void wakeUp() {
    wokenUp = true;
    selector.wakeup();
  }

  @Override
  public boolean isDialer() {
    return dialer;
  }

  @Override
  public SocketChannel socket() {
    return requireNonNull(
        socket, "Your link asks for a socket, but your provider's usesSocket() is false");
  }

  @Override
  public SelectionKey watch(SelectableChannel channel) throws IOException {
    return channel.register(selector, 0);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    assertNotNull(link, "Your link delivered a frame after it was closed");
    try {
      onFrame.accept(buffer, offset, length);
    } catch (IOException e) {
      failure = e;
    }
  }

  @Override
  public void onBulkSent() {
    onBulkSent.run();
  }

  @Override
  public void onBulkReceived() {
    onBulkReceived.run();
  }

  @Override
  public void onTransferDone() {
    onTransferDone.run();
  }

  @Override
  public void onFailure(IOException cause) {
    failure = cause;
  }
}
