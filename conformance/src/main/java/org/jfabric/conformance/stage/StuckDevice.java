package org.jfabric.conformance.stage;

import java.io.IOException;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/** A provider that sends a bulk payload and never lets go of its memory. Any thread may use it. */
public final class StuckDevice extends ForwardingProvider {
  private volatile boolean stuck;

  public StuckDevice(Provider inner) {
    super(inner);
  }

  public boolean isStuck() {
    return stuck;
  }

  @Override
  protected Link openLink(Transport transport, LinkContext context) throws IOException {
    LinkContext deaf =
        new ForwardingContext(context) {
          @Override
          public void onBulkSent() {
            stuck = true;
          }
        };
    return new ForwardingLink(transport.openLink(deaf)) {
      @Override
      public boolean redirectSend(Registration copy, int offset) {
        return false;
      }
    };
  }
}
