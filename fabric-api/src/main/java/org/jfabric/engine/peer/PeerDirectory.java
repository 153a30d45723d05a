package org.jfabric.engine.peer;

import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jfabric.api.Address;
import org.jfabric.engine.connect.Hosts;
import org.jspecify.annotations.Nullable;

/** Finds the peer that an address or a handshake means, among those that have not ended. */
final class PeerDirectory {
  private final Map<Long, RemotePeer> byIncarnation = new HashMap<>();
  private final Map<InetSocketAddress, RemotePeer> byPlace = new HashMap<>();

  /** Returns where an address is, if that can be told without a look-up. */
  static List<InetSocketAddress> literalPlace(Address address) {
    if (!InetAddresses.isInetAddress(address.host())) {
      return List.of();
    }
    return List.of(new InetSocketAddress(InetAddresses.forString(address.host()), address.port()));
  }

  /** An exact address means its own endpoint only, but that may be one inserted by hand. */
  @Nullable RemotePeer find(Address address, List<InetSocketAddress> places) {
    RemotePeer exact = address.incarnation() == 0 ? null : byIncarnation.get(address.incarnation());
    if (exact != null || !isHere(address, places)) {
      return exact;
    }
    RemotePeer there = byPlace.get(places.get(0));
    return there != null && (address.incarnation() == 0 || there.address().incarnation() == 0)
        ? there
        : null;
  }

  /** Adds a peer by what its address says: an exact one may be stale, so its place says nothing. */
  void add(RemotePeer peer) {
    if (peer.address().incarnation() != 0) {
      byIncarnation.put(peer.address().incarnation(), peer);
    } else {
      byPlace.put(peer.targets().get(0), peer);
    }
  }

  /** Adds a peer that has answered. */
  void addIdentified(RemotePeer peer) {
    byIncarnation.put(peer.address().incarnation(), peer);
    if (isHere(peer.address(), peer.targets())) {
      byPlace.putIfAbsent(peer.targets().get(0), peer);
    }
  }

  void remove(RemotePeer peer) {
    byIncarnation.remove(peer.address().incarnation(), peer);
    if (!peer.targets().isEmpty()) {
      byPlace.remove(peer.targets().get(0), peer);
    }
  }

  private static boolean isHere(Address address, List<InetSocketAddress> places) {
    return !places.isEmpty() && !Hosts.isForeignLoopback(address, places.get(0));
  }
}
