package org.jfabric.ucx;

import java.io.IOException;
import org.jfabric.natives.DescriptorWatcher;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/** An endpoint's context, and the thread that waits on its links' workers. */
final class UcxTransport implements Transport {
  final UcxVersion version;
  final String bufferSizes;
  final Namespaces namespaces = Namespaces.ofThisProcess();
  final UcxContext context;
  final DescriptorWatcher watcher;
  final int requestBytes;
  final boolean hasRdma;
  final TransportContext memory;

  UcxTransport(UcxVersion version, TransportContext endpoint) throws IOException {
    this.version = version;
    memory = endpoint;
    UcxSettings settings = new UcxSettings(System.getenv());
    bufferSizes = settings.bufferSizes();
    context =
        new UcxContext(settings, NetDevices.of(endpoint.localAddress(), settings.askedDevices()));
    try {
      requestBytes = context.requestBytes();
      hasRdma = context.hasRdma();
      watcher = new DescriptorWatcher("jfabric-ucx");
    } catch (IOException | RuntimeException | Error e) {
      context.close();
      throw e;
    }
  }

  @Override
  public Link openLink(LinkContext link) throws IOException {
    return new UcxLink(this, link);
  }

  /** A link has a worker of its own, and shares only the context, the watcher and the memory. */
  @Override
  public boolean setsUpLinksInParallel() {
    return true;
  }

  @Override
  public void close() {
    watcher.close();
    context.close();
  }
}
