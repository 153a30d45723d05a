package org.jfabric.ucx;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/** What one end of a link tells the other: how its UCX is set up, and its worker's address. */
record WorkerName(
    UcxVersion version,
    String bufferSizes,
    Namespaces namespaces,
    boolean hasRdma,
    ByteBuffer address) {
  byte[] encode() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.write(new byte[] {(byte) version.major(), (byte) version.minor(), (byte) version.patch()});
    out.writeUTF(bufferSizes);
    out.writeUTF(namespaces.sharedMemory());
    out.writeUTF(namespaces.network());
    out.writeBoolean(hasRdma);
    byte[] bytes = new byte[address.remaining()];
    address.get(address.position(), bytes);
    out.write(bytes);
    return out.toByteArray();
  }

  static WorkerName decode(byte[] name) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(name));
    UcxVersion version =
        new UcxVersion(in.readUnsignedByte(), in.readUnsignedByte(), in.readUnsignedByte());
    String bufferSizes = in.readUTF();
    Namespaces namespaces = new Namespaces(in.readUTF(), in.readUTF());
    boolean hasRdma = in.readBoolean();
    byte[] address = in.readAllBytes();
    if (address.length == 0) {
      throw new ProtocolException("it sent no worker address");
    }
    return new WorkerName(
        version,
        bufferSizes,
        namespaces,
        hasRdma,
        ByteBuffer.allocateDirect(address.length).put(0, address));
  }

  /** UCX hangs or aborts on a peer that is set up otherwise, so it is never shown one. */
  void checkCanTalkTo(WorkerName peer) throws IOException {
    if (version.major() != peer.version.major() || version.minor() != peer.version.minor()) {
      throw new IOException(
          "UCX "
              + version
              + " cannot talk to UCX "
              + peer.version
              + ". Install the same release on both sides, or use the tcp provider");
    }
    if (!bufferSizes.equals(peer.bufferSizes)) {
      throw new IOException(
          "UCX's buffer sizes are "
              + bufferSizes
              + " on one side and "
              + peer.bufferSizes
              + " on the other. Set the same on both");
    }
  }
}
