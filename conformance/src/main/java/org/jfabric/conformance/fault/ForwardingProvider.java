package org.jfabric.conformance.fault;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.api.Option;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/**
 * A provider that is another one, with each of its links wrapped. It keeps the other's name. Any
 * thread may call it.
 */
public abstract class ForwardingProvider implements Provider {
  private final Provider inner;

  protected ForwardingProvider(Provider inner) {
    this.inner = inner;
  }

  /** Opens a link of the inner transport, and wraps it or its context. */
  protected abstract Link openLink(Transport transport, LinkContext context) throws IOException;

  @Override
  public String name() {
    return inner.name();
  }

  @Override
  public int rank() {
    return inner.rank();
  }

  @Override
  public Set<Capability> capabilities() {
    return inner.capabilities();
  }

  @Override
  public List<Option<?>> options() {
    return inner.options();
  }

  @Override
  public boolean usesSocket() {
    return inner.usesSocket();
  }

  @Override
  public List<String> probe() throws IOException {
    return inner.probe();
  }

  @Override
  public Transport open(TransportContext context) throws IOException {
    Transport transport = inner.open(context);
    return new Transport() {
      @Override
      public Link openLink(LinkContext link) throws IOException {
        return ForwardingProvider.this.openLink(transport, link);
      }

      @Override
      public boolean poll() throws IOException {
        return transport.poll();
      }

      @Override
      public boolean arm() throws IOException {
        return transport.arm();
      }

      @Override
      public void close() throws IOException {
        transport.close();
      }
    };
  }
}
