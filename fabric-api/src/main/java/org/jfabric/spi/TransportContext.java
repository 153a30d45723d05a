package org.jfabric.spi;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.jfabric.api.EndpointOptions;

/** What the engine gives a {@link Transport}. Any thread may call it. */
public interface TransportContext {
  /** Returns the endpoint's options. The declared ones have the values of when it was opened. */
  EndpointOptions options();

  /** Returns the address that the endpoint listens on. A transport listens on no other. */
  InetAddress localAddress();

  /** Ends the domain's sleep: for a thread of the provider's that waits on a native descriptor. */
  void wakeUp();

  /**
   * Reports a file mapping that the provider is about to drop. Only the collector unmaps a buffer,
   * and a process that runs out of mappings dies; so the engine runs the collector, before it sets
   * up a link, when many have piled up. The call itself only counts, and by default does nothing.
   *
   * @param mapping the buffer that {@link java.nio.channels.FileChannel#map} returned, not a slice
   */
  default void retire(ByteBuffer mapping) {}
}
