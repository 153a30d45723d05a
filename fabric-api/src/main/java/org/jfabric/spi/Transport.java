package org.jfabric.spi;

import java.io.IOException;

/**
 * What one endpoint's links share, such as a worker or a device's completion queue.
 *
 * <p>The engine calls a transport and its links from one thread at a time, under the domain's lock,
 * so nothing here blocks or locks. An exception from {@link #poll} or {@link #arm} fails all links.
 */
public interface Transport {
  /** Makes this end of a link. The peer's transport makes the other end at the same time. */
  Link openLink(LinkContext context) throws IOException;

  /** As {@link Link#poll}, for work that links share. */
  default boolean poll() throws IOException {
    return false;
  }

  /** As {@link Link#arm}, for work that links share; wakes by {@link TransportContext#wakeUp}. */
  default boolean arm() throws IOException {
    return false;
  }

  /** Frees everything and joins its threads. Called once, after its links and registrations. */
  default void close() throws IOException {}
}
