package org.jfabric.api;

/** The peers of one endpoint. Any thread may use it. */
public interface AddressVector {
  /**
   * Returns the peer at an address: the one already known, unless that has failed or closed. Looks
   * up the host name, but does not connect; the first operation does.
   *
   * @throws FabricException if the name is unknown or the endpoint has too many peers
   */
  Peer insert(Address address);

  /**
   * Says goodbye to a peer without blocking, cancels its operations and drops its unmatched
   * messages. Sends that had completed still arrive. Removing it again does nothing.
   */
  void remove(Peer peer);
}
