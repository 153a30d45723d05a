package com.example.uds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/**
 * Frames on a socket, each after its length. The acceptor listens in a private folder for this one
 * link, and the path is its name.
 */
final class UdsLink implements Link {
  private static final int MAX_FRAME_BYTES = 32 * 1024;
  private static final int BUFFER_BYTES = 4 * MAX_FRAME_BYTES;

  private final LinkContext context;
  private final ByteBuffer output = ByteBuffer.allocateDirect(BUFFER_BYTES);
  private final ByteBuffer input = ByteBuffer.allocateDirect(BUFFER_BYTES);
  private @Nullable Path path;
  private @Nullable ServerSocketChannel listener;
  private @Nullable SocketChannel socket;
  private int claimed;

  UdsLink(LinkContext context) throws IOException {
    this.context = context;
    if (!context.isDialer()) {
      path = Files.createTempDirectory("jfabric-uds").resolve("socket");
      try {
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        listener.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
      } catch (IOException e) {
        stopListening();
        throw e;
      }
    }
  }

  @Override
  public byte[] name() {
    return path == null ? new byte[0] : path.toString().getBytes(UTF_8);
  }

  @Override
  public void connect(byte[] name) throws IOException {
    if (context.isDialer()) {
      // The listener has room for it, so this does not block.
      socket = SocketChannel.open(UnixDomainSocketAddress.of(new String(name, UTF_8)));
      socket.configureBlocking(false);
    }
  }

  /** Returns the socket, or null while the dialer has not come. */
  private @Nullable SocketChannel socket() throws IOException {
    if (socket == null) {
      socket = requireNonNull(listener).accept();
      if (socket != null) {
        socket.configureBlocking(false);
        stopListening();
      }
    }
    return socket;
  }

  @Override
  public int maxFrameBytes() {
    return MAX_FRAME_BYTES;
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    if (output.remaining() < Integer.BYTES + length && !flush()) {
      return null; // Full: the engine keeps the operation, and tries again.
    }
    claimed = length;
    return output.putInt(length);
  }

  @Override
  public void commit() {
    output.position(output.position() + claimed);
  }

  @Override
  public boolean flush() throws IOException {
    SocketChannel connected = socket();
    if (connected != null && output.position() > 0) {
      connected.write(output.flip());
      output.compact();
    }
    return output.position() == 0;
  }

  @Override
  public boolean poll() throws IOException {
    SocketChannel connected = socket();
    int count = connected == null ? 0 : connected.read(input);
    if (count < 0) {
      throw new EOFException("it closed the socket");
    }
    if (count > 0) {
      deliverWholeFrames();
    }
    return count > 0;
  }

  private void deliverWholeFrames() throws IOException {
    input.flip();
    while (input.remaining() >= Integer.BYTES) {
      int start = input.position() + Integer.BYTES;
      int length = input.getInt(input.position());
      if (length <= 0 || length > MAX_FRAME_BYTES) {
        throw new ProtocolException("it sent a frame of " + length + " bytes");
      }
      if (length > input.limit() - start) {
        break;
      }
      context.onFrame(input, start, length);
      input.position(start + length);
    }
    input.compact();
  }

  @Override
  public boolean arm() throws IOException {
    SocketChannel connected = socket();
    if (connected == null) {
      context.watch(requireNonNull(listener)).interestOps(SelectionKey.OP_ACCEPT);
    } else {
      int forRoom = output.position() > 0 ? SelectionKey.OP_WRITE : 0;
      context.watch(connected).interestOps(SelectionKey.OP_READ | forRoom);
    }
    return false; // Whatever there is to read makes the socket ready.
  }

  /** What is written to such a socket is in the other end's buffer at once. */
  @Override
  public boolean hasDelivered() {
    return true;
  }

  @Override
  public void close() throws IOException {
    stopListening();
    if (socket != null) {
      socket.close();
    }
  }

  private void stopListening() throws IOException {
    if (listener != null) {
      listener.close();
    }
    if (path != null) {
      Files.deleteIfExists(path);
      Files.deleteIfExists(path.getParent());
    }
  }
}
