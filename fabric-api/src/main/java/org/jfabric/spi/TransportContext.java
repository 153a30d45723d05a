package org.jfabric.spi;

import java.net.InetAddress;
import org.jfabric.api.EndpointOptions;

/** What the engine gives a {@link Transport}. Any thread may call it. */
public interface TransportContext {
  /** Returns the endpoint's options. */
  EndpointOptions options();

  /** Returns the address that the endpoint listens on. A transport listens on no other. */
  InetAddress localAddress();

  /** Ends the domain's sleep: for a thread of the provider's that waits on a native descriptor. */
  void wakeUp();
}
