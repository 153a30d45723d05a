package org.jfabric.api;

import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;

/**
 * One provider's endpoints, queues, counters and regions, which work only with each other. Any
 * thread may use it. One lock guards them all, so open a domain per thread to use more cores.
 */
public interface Domain extends AutoCloseable {
  /** Returns the provider behind this domain. */
  Info info();

  /** Opens a queue, which any number of this domain's endpoints can share. */
  CompletionQueue openCompletionQueue();

  /** Opens an event queue of the default capacity. */
  default EventQueue openEventQueue() {
    return openEventQueue(EventQueue.DEFAULT_CAPACITY);
  }

  /** Opens a queue for this many unread events, which any of this domain's endpoints can share. */
  EventQueue openEventQueue(int capacity);

  /** Opens a counter at zero. */
  Counter openCounter();

  /** Opens an endpoint on loopback with the default options. */
  default Endpoint openEndpoint(CompletionQueue queue) {
    return openEndpoint(queue, EndpointOptions.defaults());
  }

  /** Opens an endpoint whose completions all go to one queue. */
  default Endpoint openEndpoint(CompletionQueue queue, EndpointOptions options) {
    return openEndpoint(queue, queue, options);
  }

  /**
   * Opens an endpoint. Receives and peers' writes complete in {@code receives}, all else in {@code
   * sends}.
   *
   * @throws FabricException if it cannot listen as the options say, or has no secret
   */
  Endpoint openEndpoint(CompletionQueue sends, CompletionQueue receives, EndpointOptions options);

  /**
   * Allocates zeroed memory outside the heap, aligned to 64 bytes.
   *
   * @throws FabricException at once if direct memory has run out
   */
  MemoryRegion allocate(long size, Access... rights);

  /**
   * Maps part of an existing file, until the region is released. An operation on a page that the
   * file no longer has, or has no room for, completes as {@link Status#FILE_ERROR}.
   *
   * @throws FabricException if the file cannot be mapped or is shorter than the range, or the
   *     process is near its limit on mappings
   */
  MemoryRegion map(Path file, FileChannel.MapMode mode, long position, long size, Access... rights);

  /** Wraps one direct buffer of {@link Backing#UNKNOWN} backing. */
  default MemoryRegion wrap(ByteBuffer buffer, Access... rights) {
    return wrap(List.of(buffer), Backing.UNKNOWN, rights);
  }

  /**
   * Makes one region of the bytes between each direct buffer's position and limit, which stay as
   * they are. Their owner must keep the memory until {@link MemoryRegion#released}.
   */
  MemoryRegion wrap(List<ByteBuffer> buffers, Backing backing, Access... rights);

  /**
   * Closes everything that it opened, as {@link Endpoint#close} describes, and ends its threads.
   *
   * @throws FabricException once all is closed, if completed sends could not be delivered
   */
  @Override
  void close();
}
