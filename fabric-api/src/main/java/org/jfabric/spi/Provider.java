package org.jfabric.spi;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.api.Option;

/**
 * A way to move frames, found through {@link java.util.ServiceLoader}. Any thread may call it.
 *
 * <p>The engine listens, connects, authenticates and watches peers over TCP for every provider, and
 * then asks the provider's {@link Transport} for one {@link Link} to each peer.
 */
public interface Provider {
  /** Returns a lower-case letter, then up to 31 lower-case letters, digits and hyphens. */
  String name();

  /**
   * Returns its place in discovery and among networks, highest first: verbs has 150, tcp 100, shm
   * 50 and ucx 30.
   */
  int rank();

  /**
   * Returns which of {@link Capability#REMOTE_HOSTS}, {@link Capability#BULK} and {@link
   * Capability#ONE_SIDED} all its links have.
   */
  Set<Capability> capabilities();

  /** Returns its own options. */
  default List<Option<?>> options() {
    return List.of();
  }

  /** Returns whether each link needs a {@link LinkContext#socket} to its other end. */
  default boolean usesSocket() {
    return false;
  }

  /**
   * Checks that it can work here, and returns the devices that it would use, a line each.
   *
   * @throws IOException if it cannot, with a message that gives the cause and the remedy
   */
  List<String> probe() throws IOException;

  /** Opens what one endpoint's links share. */
  Transport open(TransportContext context) throws IOException;
}
