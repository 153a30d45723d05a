package org.jfabric.engine.endpoint;

import java.util.function.Function;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.connect.Bootstrap;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnexpectedBudget;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.message.Receives;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.peer.Addresses;
import org.jfabric.engine.peer.Announcer;
import org.jfabric.engine.peer.Dialer;
import org.jfabric.engine.peer.LinkSetups;
import org.jfabric.engine.peer.Linker;
import org.jfabric.engine.peer.Liveness;
import org.jfabric.engine.peer.PeerTable;
import org.jfabric.engine.peer.Reclaimer;
import org.jfabric.engine.peer.Teardown;
import org.jfabric.engine.peer.Timers;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.session.SessionFactory;

/** The parts of one endpoint that its own methods call. */
record EndpointParts(
    PeerTable peers,
    Addresses addresses,
    Posts posts,
    GeneralPosts generalPosts,
    Aborter aborter,
    Receives receives,
    Outcomes outcomes,
    Inspector inspector,
    Announcer announcer,
    Teardown teardown,
    Reclaimer reclaimer,
    Transports transports,
    LinkSetups setups,
    Bootstrap bootstrap) {

  /** Builds them from the lowest layer up, and gives each what it uses. */
  static EndpointParts wire(
      DomainParts domain,
      EndpointOptions options,
      Outcomes outcomes,
      Transports transports,
      Address address,
      Function<Switchboard, Bootstrap> bootstrapFor) {
    Reactor reactor = domain.reactor();
    OpPool pool = new OpPool();
    Completer completer = new Completer(pool, outcomes);

    UnexpectedBudget budget =
        new UnexpectedBudget(Grant.of(options), options.get(EndpointOptions.UNMATCHED_TOTAL_BYTES));
    MessageStore messages = new MessageStore(budget);
    WaitingReceives waiting = new WaitingReceives(pool, completer, outcomes);
    Receives receives = new Receives(pool, completer, waiting, messages, domain.control(), reactor);
    SessionFactory sessions =
        new SessionFactory(
            reactor,
            domain.regions().keys(),
            options,
            pool,
            completer,
            outcomes,
            receives,
            waiting,
            messages);

    Timers timers = new Timers(domain.control(), reactor.mailbox());
    Announcer announcer = new Announcer();
    PeerTable peers = new PeerTable(domain.waits(), pool, messages, budget, options);
    Teardown teardown =
        new Teardown(
            peers,
            completer,
            waiting,
            messages,
            announcer,
            timers,
            options.get(EndpointOptions.LINGER));
    Liveness liveness =
        new Liveness(reactor, timers, teardown, options.get(EndpointOptions.SILENCE_TIMEOUT));
    Linker linker = new Linker(reactor, peers, sessions, budget, teardown, liveness, announcer);
    LinkSetups setups = new LinkSetups(reactor, timers, transports, linker, teardown);
    Bootstrap bootstrap = bootstrapFor.apply(setups);
    Dialer dialer =
        new Dialer(
            bootstrap, reactor.mailbox(), address, peers, linker, teardown, transports, receives);

    Posts posts =
        new Posts(
            address,
            peers,
            dialer,
            pool,
            completer,
            outcomes,
            receives,
            waiting,
            options.get(EndpointOptions.POSTED_RECEIVES));
    return new EndpointParts(
        peers,
        new Addresses(domain.lock(), address, peers, teardown, transports),
        posts,
        new GeneralPosts(posts, peers, domain.regions(), messages, reactor),
        new Aborter(
            domain.lock(),
            domain.waits(),
            pool,
            waiting,
            teardown,
            options.get(EndpointOptions.ABORT_TIMEOUT)),
        receives,
        outcomes,
        new Inspector(peers, pool, outcomes, waiting, messages),
        announcer,
        teardown,
        new Reclaimer(peers, teardown, timers, options),
        transports,
        setups,
        bootstrap);
  }
}
