package org.jfabric.api;

import java.util.OptionalLong;

/**
 * A message that has arrived and waits for a receive, without its bytes. Immutable.
 *
 * @param tag 0 if it has none
 * @param data the 64 bits that the sender added, if it did
 */
public record Envelope(Peer source, long tag, long length, OptionalLong data) {}
