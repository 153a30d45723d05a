package org.jfabric.engine.flow;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.ByteBuffer;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;

/**
 * The credit that an endpoint gives a peer with its end of their link.
 *
 * @param messages messages that may be unexpected
 * @param eagerBytes payload of those, by {@link #eagerCost}
 * @param requests one-sided requests in service, and as many unread notifications
 */
public record Grant(int messages, int eagerBytes, int requests) {
  public static final int BYTES = 3 * Integer.BYTES;

  public Grant {
    checkArgument(messages > 0 && eagerBytes >= 0 && requests > 0, "The credit makes no sense.");
  }

  public static Grant read(ByteBuffer from) {
    return new Grant(from.getInt(), from.getInt(), from.getInt());
  }

  public ByteBuffer write(ByteBuffer to) {
    return to.putInt(messages).putInt(eagerBytes).putInt(requests);
  }

  /** Returns the most that the options allow one peer. */
  public static Grant of(EndpointOptions options) {
    return new Grant(
        options.get(EndpointOptions.UNMATCHED_MESSAGES),
        options.get(EndpointOptions.UNMATCHED_BYTES),
        options.get(EndpointOptions.REMOTE_REQUESTS));
  }

  /** Payloads that can be injected need no byte credit, so they never wait for a match. */
  public static int eagerCost(int payloadBytes) {
    return payloadBytes <= Endpoint.MAX_INJECT_BYTES ? 0 : payloadBytes;
  }
}
