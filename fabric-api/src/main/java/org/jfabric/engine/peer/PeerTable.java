package org.jfabric.engine.peer;

import static com.google.common.base.Preconditions.checkState;

import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.jfabric.engine.flow.UnexpectedBudget;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;
import org.jspecify.annotations.Nullable;

/** An endpoint's peers, and the limit on them. A wait on it ends when none is left. */
public final class PeerTable extends Waitable {
  /** Why a closing endpoint refuses a link. */
  static final String CLOSING = "the endpoint is closing";

  private final Waits waits;
  private final OpPool pool;
  private final MessageStore messages;
  private final UnexpectedBudget budget;
  private final int limit;
  private final int pendingLimit;
  private final Set<RemotePeer> present = new LinkedHashSet<>();
  private final PeerDirectory directory = new PeerDirectory();

  /** Peers that have gone, and whose messages or notifications are still held. */
  private final Set<RemotePeer> goneButHeld = new HashSet<>();

  private final PeerDirectory departed = new PeerDirectory();
  private final Tally others = new Tally();
  private int leaving;
  private long lastNumber;
  private boolean closing;

  public PeerTable(
      Waits waits,
      OpPool pool,
      MessageStore messages,
      UnexpectedBudget budget,
      EndpointOptions options) {
    this.waits = waits;
    this.pool = pool;
    this.messages = messages;
    this.budget = budget;
    limit = options.get(EndpointOptions.PEERS);
    pendingLimit = options.get(EndpointOptions.PENDING_OPERATIONS);
  }

  /** Returns the peer if it is this endpoint's. Needs no lock. */
  public RemotePeer own(Peer peer) {
    if (peer instanceof RemotePeer own && own.isIn(this)) {
      return own;
    }
    throw new IllegalArgumentException(
        peer == Peer.ANY
            ? "Peer.ANY is only a source for receives. Name one peer."
            : "The peer "
                + peer
                + " is not this endpoint's. Insert its address into this endpoint's address"
                + " vector.");
  }

  /** As {@link #own}, but null for {@link Peer#ANY}. */
  public @Nullable RemotePeer ownSource(Peer from) {
    return from == Peer.ANY ? null : own(from);
  }

  public void checkOpen() {
    checkState(
        !closing,
        "The endpoint is closed. Use it before closing it, its queue or its domain, or open"
            + " another.");
  }

  /** Returns those that have not gone. */
  public Collection<RemotePeer> present() {
    return present;
  }

  /**
   * Returns the tally in which a peer's refusals count; one for all that have gone, and for none.
   */
  public Tally tallyOf(@Nullable RemotePeer peer) {
    return peer == null || peer.canonical().state() == RemotePeer.State.GONE
        ? others
        : peer.canonical().tally();
  }

  @Override
  public boolean isReady(long unused) {
    return present.isEmpty();
  }

  boolean isClosing() {
    return closing;
  }

  void beginClosing() {
    closing = true;
  }

  /** Returns why there can be no further peer, if so. A removed peer makes room at once. */
  Optional<String> refusal() {
    if (closing) {
      return Optional.of(CLOSING);
    }
    return present.size() + goneButHeld.size() - Math.min(leaving, limit) < limit
        ? Optional.empty()
        : Optional.of(
            "the endpoint has "
                + limit
                + " peers already. Remove some, or raise its option "
                + EndpointOptions.PEERS);
  }

  @Nullable RemotePeer find(Address address, List<InetSocketAddress> places) {
    return directory.find(address, places);
  }

  RemotePeer add(Address address, List<InetSocketAddress> targets) {
    RemotePeer peer =
        new RemotePeer(this, ++lastNumber, address, targets, pool, pendingLimit, budget);
    present.add(peer);
    directory.add(peer);
    RemotePeer earlier = departed.find(address, targets);
    if (earlier != null) {
      // Its messages are still to be found through its address, ahead of any that follow.
      departed.remove(earlier);
      peer.setNumber(earlier.number());
      messages.handOver(earlier, peer);
      earlier.setNumber(++lastNumber);
    }
    return peer;
  }

  void identify(RemotePeer peer, Address address) {
    directory.remove(peer);
    peer.setAddress(address);
    directory.addIdentified(peer);
  }

  /** Has a peer's address mean a new peer from now on. */
  void unlist(RemotePeer peer) {
    directory.remove(peer);
  }

  void markLeaving(RemotePeer peer) {
    leaving += peer.state() == RemotePeer.State.LEAVING ? 0 : 1;
    peer.setState(RemotePeer.State.LEAVING);
  }

  void forget(RemotePeer peer) {
    if (peer.state() == RemotePeer.State.GONE) {
      return;
    }
    leaving -= peer.state() == RemotePeer.State.LEAVING ? 1 : 0;
    peer.setState(RemotePeer.State.GONE);
    present.remove(peer);
    directory.remove(peer);
    others.add(peer.tally());
    if (!peer.account().isEmpty()) {
      goneButHeld.add(peer);
      departed.addIdentified(peer);
    }
    peer.stopDialing();
    peer.setDeadline(null);
    waits.wake(this);
  }

  void onEmptied(RemotePeer peer) {
    if (peer.state() == RemotePeer.State.GONE && goneButHeld.remove(peer)) {
      departed.remove(peer);
    }
  }
}
