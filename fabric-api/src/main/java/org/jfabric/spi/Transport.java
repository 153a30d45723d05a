package org.jfabric.spi;

import java.io.IOException;

/**
 * What one endpoint's links share, such as a worker or a device's completion queue.
 *
 * <p>The engine calls a transport and its links from one thread at a time, under the domain's lock,
 * so nothing here blocks or locks, except as {@link #setsUpLinksInParallel} allows. An exception
 * from {@link #poll} or {@link #arm} fails all links.
 */
public interface Transport {
  /** Makes this end of a link. The peer's transport makes the other end at the same time. */
  Link openLink(LinkContext context) throws IOException;

  /**
   * Returns whether {@link #openLink} and the new link's {@link Link#name} and {@link Link#connect}
   * may run outside the lock, while another thread uses this transport and its other links. They
   * may then block, and slow set-up holds up no traffic. One link is set up at a time, and of its
   * context those calls use only what does not start with "on".
   */
  default boolean setsUpLinksInParallel() {
    return false;
  }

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
