package org.jfabric.api;

import java.util.Optional;

/**
 * Another endpoint, as one endpoint knows it: from {@link AddressVector#insert}, or as the source
 * of a completion. A peer that has failed or closed stays so; insert its address again for a new
 * one. Any thread may use it.
 *
 * <p>An endpoint has one such object for each peer, with one exception: two hand-written addresses
 * that turn out to reach the same endpoint give two, which share one link and one {@link #address}.
 */
public interface Peer {
  /** The source of a receive that takes a message from whoever sends one. */
  Peer ANY =
      new Peer() {
        @Override
        public Address address() {
          throw new IllegalStateException(
              "Peer.ANY has no address. Use the source of a successful completion.");
        }

        @Override
        public String toString() {
          return "any peer";
        }
      };

  /** Returns the address that was inserted, or the peer's own once it has answered. */
  Address address();

  /**
   * Returns the provider over which it is or was linked, or "self"; empty until there is a link.
   */
  default Optional<String> provider() {
    return Optional.empty();
  }
}
