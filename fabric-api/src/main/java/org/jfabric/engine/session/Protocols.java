package org.jfabric.engine.session;

import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadReceiver;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.message.EagerReceiver;
import org.jfabric.engine.message.EagerSender;
import org.jfabric.engine.message.RendezvousReceiver;
import org.jfabric.engine.message.RendezvousSender;
import org.jfabric.engine.rma.LeaseCache;
import org.jfabric.engine.rma.LeaseGrantor;
import org.jfabric.engine.rma.NativeTransfers;
import org.jfabric.engine.rma.ReadReplies;
import org.jfabric.engine.rma.RmaInitiator;
import org.jfabric.engine.rma.RmaTarget;

/** The protocols that run over one link, each with its two sides, and what they share. */
record Protocols(
    ReceiveCredits inbound,
    SendCredits outbound,
    FrameWriter writer,
    Notices notices,
    PayloadSender outgoing,
    PayloadReceiver incoming,
    EagerSender eagerSender,
    EagerReceiver eagerReceiver,
    RendezvousSender rendezvousSender,
    RendezvousReceiver rendezvousReceiver,
    RmaInitiator initiator,
    RmaTarget target,
    ReadReplies readReplies,
    NativeTransfers natives,
    LeaseGrantor leasesGranted,
    LeaseCache leasesHeld) {}
