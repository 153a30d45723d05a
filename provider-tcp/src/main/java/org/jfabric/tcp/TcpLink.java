package org.jfabric.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.TransportContext;
import org.jspecify.annotations.Nullable;

/**
 * Frames on a socket, each after its little-endian length. A bulk payload follows its frame as it
 * is, and moves straight between the socket and the region.
 *
 * <pre>
 * 0        4
 * | length | frame ... | [bulk payload ...]
 * </pre>
 */
final class TcpLink implements Link, BulkPath {
  static final int LENGTH_BYTES = Integer.BYTES;
  static final int MAX_FRAME_BYTES = 32 * 1024;

  static final int BUFFER_BYTES = 128 * 1024;

  private record Memory(ByteBuffer buffer, boolean isFile) implements Registration {}

  private final SelectionKey key;
  private final TransportContext buffers;
  private final ByteBuffer block;
  private final SocketWriter writer;
  private final SocketReader reader;
  private @Nullable Acknowledgement acknowledgement;
  private long reads;

  TcpLink(LinkContext context, TransportContext buffers) throws IOException {
    this.buffers = buffers;
    key = context.watch(context.socket());
    block = buffers.allocate(2 * BUFFER_BYTES);
    writer = new SocketWriter(context, half(0));
    reader = new SocketReader(context, half(1));
  }

  private ByteBuffer half(int index) {
    return block.slice(index * BUFFER_BYTES, BUFFER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public int maxFrameBytes() {
    return MAX_FRAME_BYTES;
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    return writer.claim(length);
  }

  @Override
  public void commit() {
    writer.commit();
  }

  @Override
  public void commit(Registration memory, int offset, int length) {
    writer.commit(((Memory) memory).buffer, ((Memory) memory).isFile, offset, length);
  }

  @Override
  public boolean flush() throws IOException {
    return writer.flush();
  }

  @Override
  public boolean poll() throws IOException {
    boolean wrote = writer.takeMoved();
    if (!reader.poll()) {
      return wrote;
    }
    reads++;
    return true;
  }

  @Override
  public long intake() {
    return reads;
  }

  @Override
  public boolean arm() {
    key.interestOps(SelectionKey.OP_READ | (writer.isEmpty() ? 0 : SelectionKey.OP_WRITE));
    return false;
  }

  /** The kernel does more for each packet of a socket that a selector watches. */
  @Override
  public void disarm() {
    key.interestOps(0);
  }

  @Override
  public boolean hasDelivered() throws IOException {
    if (acknowledgement == null) {
      acknowledgement = new Acknowledgement((SocketChannel) key.channel());
    }
    return acknowledgement.hasCome();
  }

  @Override
  public BulkPath bulk() {
    return this;
  }

  @Override
  public int minBytes() {
    return MAX_FRAME_BYTES / 2;
  }

  @Override
  public boolean sendsAhead() {
    return true;
  }

  @Override
  public Registration register(ByteBuffer memory) {
    return new Memory(memory, false);
  }

  @Override
  public Registration registerFile(ByteBuffer memory) {
    return new Memory(memory, true);
  }

  @Override
  public boolean sentZeros() {
    return writer.sendsZeros();
  }

  @Override
  public Registration registerHeap(ByteBuffer memory) {
    return register(memory);
  }

  @Override
  public void receive(Registration memory, int offset, int length) {
    reader.receive(((Memory) memory).buffer, offset, length);
  }

  @Override
  public boolean redirectSend(Registration copy, int offset) {
    return writer.redirect(((Memory) copy).buffer, offset);
  }

  @Override
  public boolean redirectReceive(Registration copy, int offset) {
    return reader.redirect(((Memory) copy).buffer, offset);
  }

  @Override
  public void close() {
    buffers.free(block);
  }
}
