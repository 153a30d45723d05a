package org.jfabric.verbs;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** What one end of a link tells the other: where its port is, and its two queue pairs. */
record LinkName(
    boolean ethernet,
    boolean needsGid,
    int lid,
    long gidPrefix,
    long gidSuffix,
    int mtu,
    int readsIn,
    int firstPacket,
    int messagePair,
    int dataPair) {
  private static final int BYTES = 2 + 2 * Long.BYTES + 6 * Integer.BYTES;

  byte[] encode() {
    return ByteBuffer.allocate(BYTES)
        .put((byte) (ethernet ? 1 : 0))
        .put((byte) (needsGid ? 1 : 0))
        .putInt(lid)
        .putLong(gidPrefix)
        .putLong(gidSuffix)
        .putInt(mtu)
        .putInt(readsIn)
        .putInt(firstPacket)
        .putInt(messagePair)
        .putInt(dataPair)
        .array();
  }

  static LinkName decode(byte[] bytes) throws ProtocolException {
    if (bytes.length != BYTES) {
      throw new ProtocolException("it sent a queue pair's name of " + bytes.length + " bytes");
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    LinkName name =
        new LinkName(
            in.get() != 0,
            in.get() != 0,
            in.getInt(),
            in.getLong(),
            in.getLong(),
            in.getInt(),
            in.getInt(),
            in.getInt(),
            in.getInt(),
            in.getInt());
    if (name.mtu < 1
        || name.readsIn < 1
        || (name.firstPacket | name.messagePair | name.dataPair) >>> 24 != 0) {
      throw new ProtocolException("it sent a queue pair's name that cannot be");
    }
    return name;
  }

  void checkCanTalkTo(LinkName peer) throws IOException {
    if (ethernet != peer.ethernet) {
      throw new IOException(
          "one side's port is InfiniBand and the other's RoCE. Choose ports of one kind with the"
              + " option "
              + VerbsProvider.DEVICE);
    }
  }

  /** Within one InfiniBand subnet, the LID is enough. */
  boolean needsGidTo(LinkName peer) {
    return needsGid || peer.needsGid || gidPrefix != peer.gidPrefix;
  }
}
