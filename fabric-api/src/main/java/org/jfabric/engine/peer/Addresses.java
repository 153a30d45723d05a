package org.jfabric.engine.peer;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Collections2;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import org.jfabric.api.Address;
import org.jfabric.api.AddressVector;
import org.jfabric.api.FabricException;
import org.jfabric.api.Peer;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Hosts;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.progress.DomainLock;

/** An endpoint's address vector. Its methods take the lock. */
public final class Addresses implements AddressVector {
  private final DomainLock lock;
  private final Address own;
  private final PeerTable table;
  private final Teardown teardown;
  private final Transports transports;

  public Addresses(
      DomainLock lock, Address own, PeerTable table, Teardown teardown, Transports transports) {
    this.lock = lock;
    this.own = own;
    this.table = table;
    this.teardown = teardown;
    this.transports = transports;
  }

  @Override
  public Peer insert(Address address) {
    checkArgument(
        own.provider().equals(Carrier.AUTO)
            || List.of("", Carrier.AUTO, own.provider()).contains(address.provider()),
        "%s belongs to the provider %s, and this endpoint to %s. Use the same provider on both"
            + " sides.",
        address,
        address.provider(),
        own.provider());
    List<InetSocketAddress> targets = Hosts.resolve(address);
    if (address.incarnation() == own.incarnation()) {
      transports.prepareSelfLink();
    }
    return lock.get(() -> insert(address, targets));
  }

  private Peer insert(Address address, List<InetSocketAddress> targets) {
    table.checkOpen();
    RemotePeer known = table.find(address, targets);
    // A hand-written peer would reach a later endpoint on the port, which an exact address must
    // not.
    if (known != null
        && (address.incarnation() == 0 || address.incarnation() == known.address().incarnation())) {
      return known;
    }
    Optional<String> refusal = table.refusal();
    if (refusal.isPresent()) {
      throw new FabricException("The address cannot be inserted: " + refusal.get() + ".");
    }
    return table.add(address, targets);
  }

  @Override
  public List<Peer> peers() {
    return lock.get(
        () -> List.copyOf(Collections2.filter(table.present(), peer -> !peer.hasEnded())));
  }

  @Override
  public void remove(Peer peer) {
    RemotePeer named = table.own(peer);
    Heap.require(Heap.CALL_PATIENCE_NANOS);
    lock.run(() -> teardown.remove(named.canonical()));
  }
}
