package org.jfabric.engine.endpoint;

import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.link.ScratchPool;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.ProgressThread;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.progress.Waits;

/** What a domain's endpoints share. */
public record DomainParts(
    DomainLock lock,
    Reactor reactor,
    Waits waits,
    ProgressThread progress,
    ControlLoop control,
    Regions regions,
    ScratchPool scratch) {}
