package org.jfabric.spi;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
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
   * Returns zeroed, little-endian direct memory that lasts until it is given to {@link #free}, or
   * the transport has closed. Unlike {@link ByteBuffer#allocateDirect}, it waits for no collection.
   *
   * @throws IOException at once if direct memory has run out
   */
  default ByteBuffer allocate(int bytes) throws IOException {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Maps the start of a file for reading and writing. It lasts as {@link #allocate}'s memory does.
   *
   * @throws IOException also if the process is near the kernel's limit on mappings
   */
  default ByteBuffer map(FileChannel file, int bytes) throws IOException {
    return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes);
  }

  /**
   * Frees a buffer that {@link #allocate} or {@link #map} returned. A later access to it, or to any
   * slice of it, may crash the JVM.
   */
  default void free(ByteBuffer buffer) {}
}
