package org.jfabric.async;

import org.jfabric.api.Peer;

/** A message that was received into an array of its own. Immutable, apart from that array. */
public final class Message {
  private final Peer source;
  private final long tag;
  private final long data;
  private final byte[] bytes;

  Message(Peer source, long tag, long data, byte[] bytes) {
    this.source = source;
    this.tag = tag;
    this.data = data;
    this.bytes = bytes;
  }

  long data() {
    return data;
  }

  /** Returns its sender, which can be answered. */
  public Peer source() {
    return source;
  }

  /** Returns its tag; 0 if it has none. */
  public long tag() {
    return tag;
  }

  /** Returns the array itself, which is the caller's to keep or change. */
  public byte[] bytes() {
    return bytes;
  }

  @Override
  public String toString() {
    return bytes.length + " bytes with tag " + tag + " from " + source;
  }
}
