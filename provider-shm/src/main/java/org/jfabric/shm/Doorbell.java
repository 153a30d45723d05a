package org.jfabric.shm;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jfabric.spi.LinkContext;

/** Wakes a link's other side through its socket, when that side has said that it sleeps. */
final class Doorbell {
  static final int BUFFER_BYTES = 64;

  private final SocketChannel socket;
  private final SelectionKey key;
  private final ByteBuffer bytes;

  /** The buffer's bytes mean nothing, so a transport's links share it. */
  Doorbell(LinkContext context, ByteBuffer bytes) throws IOException {
    this.bytes = bytes;
    socket = context.socket();
    key = context.watch(socket);
  }

  /** If the socket is full, unread rings will wake the other side anyway. */
  void ring() throws IOException {
    socket.write(bytes.clear().limit(1));
  }

  /** Takes the rings that have come, so that only a new one ends the next sleep. */
  void silence() throws IOException {
    key.interestOps(SelectionKey.OP_READ);
    if (socket.read(bytes.clear()) < 0) {
      throw new EOFException("it closed the connection without a goodbye");
    }
  }
}
