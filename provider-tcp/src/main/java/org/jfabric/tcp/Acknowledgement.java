package org.jfabric.tcp;

import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/**
 * Finds out whether the other host has all that was written to a socket. The JDK does not tell, but
 * a send buffer keeps what is unacknowledged. So if it has room after more padding than it holds,
 * all before the padding has arrived. No frame can follow.
 */
final class Acknowledgement {
  private static final int SEND_BUFFER_BYTES = 2048;

  /** More than that buffer, which Linux doubles and rounds up. */
  private static final int PADDING_BYTES = 5 * 1024;

  private final SocketChannel socket;
  private final ByteBuffer padding = ByteBuffer.allocate(PADDING_BYTES);

  Acknowledgement(SocketChannel socket) throws IOException {
    this.socket = socket;
    socket.setOption(StandardSocketOptions.SO_SNDBUF, SEND_BUFFER_BYTES);
  }

  boolean hasCome() throws IOException {
    socket.write(padding);
    if (padding.hasRemaining()) {
      return false;
    }
    try (Selector selector = Selector.open()) {
      socket.register(selector, SelectionKey.OP_WRITE);
      return selector.selectNow() > 0;
    }
  }
}
