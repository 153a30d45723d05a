package org.jfabric.engine.match;

import org.jfabric.api.Peer;

/** A message that came before its receive: whole, or as an offer whose payload is at the sender. */
public final class Arrival {
  /** The {@link #offerHandle} of a whole message. */
  public static final int WHOLE = -1;

  static final byte[] NO_PAYLOAD = {};

  final int id;
  long key;
  public Peer source = Peer.ANY;
  public long tag;
  public int flags;
  public long data;
  public long length;
  public int offerHandle;

  /** The number under which it is reserved, or 0 while any receive may take it. */
  public long claim;

  public byte[] payload = NO_PAYLOAD;

  Arrival(int id) {
    this.id = id;
  }
}
