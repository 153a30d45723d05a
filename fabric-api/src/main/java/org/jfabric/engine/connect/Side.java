package org.jfabric.engine.connect;

import java.util.List;
import org.jfabric.api.EndpointOptions;

/** An endpoint as its dials and handshakes see it. For the control thread. */
record Side(
    ControlLoop loop,
    EndpointOptions options,
    Secret secret,
    Identity identity,
    List<Carrier> carriers,
    Switchboard switchboard,
    Handshake.Registry registry) {}
