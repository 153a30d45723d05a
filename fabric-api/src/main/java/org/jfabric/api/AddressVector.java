package org.jfabric.api;

import java.util.List;

/** The peers of one endpoint. Any thread may use it. */
public interface AddressVector {
  /**
   * Returns the peer at an address: the one already known, unless that has failed or closed. Looks
   * up the host name, but does not connect; the first operation does. A new peer takes over the
   * unmatched messages that an ended one at this address left.
   *
   * @throws FabricException if the name is unknown or the endpoint has too many peers
   */
  Peer insert(Address address);

  /** Returns the peers that have not failed, closed or been removed, whichever side added them. */
  List<Peer> peers();

  /**
   * Says goodbye to a peer without blocking, cancels its operations and drops its unmatched
   * messages. Sends that had completed are delivered as by {@link Endpoint#close}, except that a
   * failure is logged. Removing it again does nothing.
   */
  void remove(Peer peer);
}
