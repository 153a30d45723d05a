package org.jfabric.engine.session;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.OpenTransport;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.memory.KeyTable;
import org.jfabric.engine.message.EagerReceiver;
import org.jfabric.engine.message.EagerSender;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.message.Receives;
import org.jfabric.engine.message.RendezvousReceiver;
import org.jfabric.engine.message.RendezvousSender;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.rma.LeaseCache;
import org.jfabric.engine.rma.LeaseGrantor;
import org.jfabric.engine.rma.Loans;
import org.jfabric.engine.rma.NativeTransfers;
import org.jfabric.engine.rma.ReadReplies;
import org.jfabric.engine.rma.RmaInitiator;
import org.jfabric.engine.rma.RmaTarget;

/** Builds the sessions of one endpoint, and gives each of their parts what it uses. */
public final class SessionFactory {
  private final Reactor reactor;
  private final KeyTable keys;
  private final EndpointOptions options;
  private final OpPool pool;
  private final Completer completer;
  private final Outcomes outcomes;
  private final Receives receives;
  private final WaitingReceives waiting;
  private final MessageStore messages;
  private final Map<OpenTransport, Loans> loans = new HashMap<>();

  public SessionFactory(
      Reactor reactor,
      KeyTable keys,
      EndpointOptions options,
      OpPool pool,
      Completer completer,
      Outcomes outcomes,
      Receives receives,
      WaitingReceives waiting,
      MessageStore messages) {
    this.reactor = reactor;
    this.keys = keys;
    this.options = options;
    this.pool = pool;
    this.completer = completer;
    this.outcomes = outcomes;
    this.receives = receives;
    this.waiting = waiting;
    this.messages = messages;
  }

  /** Opens a session over a connected link, with the credit that each side has granted. */
  public Session open(
      SessionPeer peer,
      GuardedLink link,
      Grant given,
      Grant granted,
      Consumer<Throwable> onBroken) {
    Protocols protocols =
        protocols(peer, link, new ReceiveCredits(given), new SendCredits(granted));
    Gathering gathering =
        new Gathering(
            reactor,
            peer.tally(),
            options.get(EndpointOptions.GATHER),
            options.get(EndpointOptions.AUTOMATIC_PROGRESS));
    Receipts receipts = new Receipts(link, protocols);
    return new Session(
        link,
        protocols,
        receipts,
        new SendScheduler(peer, link, protocols, gathering, reactor, completer),
        new FrameDispatcher(peer, link, protocols, receipts, pool),
        onBroken);
  }

  private Protocols protocols(
      SessionPeer peer, GuardedLink link, ReceiveCredits inbound, SendCredits outbound) {
    FrameWriter writer = new FrameWriter(link, inbound, outbound, peer.bundle(), peer.tally());
    Notices notices = new Notices(writer, inbound);
    PayloadSender outgoing = new PayloadSender(link, writer, completer);
    PayloadReceiver incoming = new PayloadReceiver(link, completer);
    LeaseGrantor granted =
        new LeaseGrantor(
            link,
            writer,
            outcomes,
            loans.computeIfAbsent(link.transport(), transport -> new Loans()),
            options.get(EndpointOptions.LEASES));
    LeaseCache held = new LeaseCache(notices, link.oneSided());
    NativeTransfers natives = new NativeTransfers(link, writer, held, peer.ops(), completer);
    ReadReplies replies = new ReadReplies(writer, outgoing, notices, inbound);
    return new Protocols(
        inbound,
        outbound,
        writer,
        notices,
        outgoing,
        incoming,
        new EagerSender(
            writer, outgoing, outbound, peer.tally(), options.get(EndpointOptions.EAGER_BYTES)),
        new EagerReceiver(peer, receives, waiting, messages, incoming, inbound),
        new RendezvousSender(writer, outgoing, notices, outbound, pool, completer, peer.tally()),
        new RendezvousReceiver(
            peer, receives, messages, pool, completer, writer, incoming, notices),
        new RmaInitiator(
            peer,
            peer.ops(),
            pool,
            completer,
            writer,
            outgoing,
            incoming,
            notices,
            natives,
            outbound),
        new RmaTarget(
            peer, peer.account(), keys, outcomes, incoming, inbound, notices, replies, granted),
        replies,
        natives,
        granted,
        held);
  }
}
