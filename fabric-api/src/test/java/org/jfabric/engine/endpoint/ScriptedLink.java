package org.jfabric.engine.endpoint;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;

/** A link with every path, whose other end is the test. It checks the bounds that it is given. */
final class ScriptedLink implements Link, BulkPath, OneSidedPath {
  private record Memory(int capacity) implements Registration {}

  volatile boolean full;
  volatile boolean redirects;
  int loans;
  private final LinkContext context;
  private final ByteBuffer claimed = ByteBuffer.allocate(MIN_FRAME_BYTES);

  /** The control thread polls too, when a region with a lease is closed. */
  private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();

  private boolean sending;
  private boolean receiving;
  private int transfers;

  ScriptedLink(LinkContext context) {
    this.context = context;
  }

  void arrive(ByteBuffer frame) {
    due.add(() -> context.onFrame(frame, 0, frame.capacity()));
  }

  void cut(String cause) {
    due.add(() -> context.onFailure(new IOException(cause)));
  }

  /** Has the next poll report whatever is under way. */
  void finishTransfers() {
    due.add(
        () -> {
          if (sending) {
            sending = false;
            context.onBulkSent();
          }
          if (receiving) {
            receiving = false;
            context.onBulkReceived();
          }
          for (; transfers > 0; transfers--) {
            context.onTransferDone();
          }
        });
  }

  private static void checkInside(Registration memory, int offset, int length) {
    assertTrue(length > 0 && length <= MAX_BYTES);
    Objects.checkFromIndexSize(offset, length, ((Memory) memory).capacity);
  }

  @Override
  public int maxFrameBytes() {
    return MIN_FRAME_BYTES;
  }

  @Override
  public ByteBuffer claim(int length) {
    return full ? null : claimed.clear().limit(length);
  }

  @Override
  public void commit() {}

  @Override
  public void commit(Registration memory, int offset, int length) {
    checkInside(memory, offset, length);
    assertFalse(sending);
    sending = true;
  }

  @Override
  public boolean flush() {
    return true;
  }

  @Override
  public boolean poll() {
    Runnable next = due.poll();
    if (next != null) {
      next.run();
    }
    return next != null;
  }

  @Override
  public boolean arm() {
    return !due.isEmpty();
  }

  @Override
  public BulkPath bulk() {
    return this;
  }

  @Override
  public int minBytes() {
    return 600;
  }

  @Override
  public boolean sendsAhead() {
    return true;
  }

  @Override
  public Registration register(ByteBuffer memory) {
    return new Memory(memory.capacity());
  }

  @Override
  public void receive(Registration memory, int offset, int length) {
    checkInside(memory, offset, length);
    receiving = true;
  }

  @Override
  public boolean redirectSend(Registration copy, int offset) {
    assertTrue(sending);
    return redirects;
  }

  @Override
  public boolean redirectReceive(Registration copy, int offset) {
    assertTrue(receiving);
    return redirects;
  }

  @Override
  public OneSidedPath oneSided() {
    return this;
  }

  @Override
  public Loan lend(ByteBuffer memory, boolean readable, boolean writable) {
    loans++;
    return new Loan() {
      @Override
      public byte[] ticket() {
        return new byte[1];
      }

      @Override
      public void close() {
        loans--;
      }
    };
  }

  @Override
  public Borrowed borrow(byte[] ticket) {
    return new Borrowed() {};
  }

  @Override
  public boolean read(Registration into, int offset, Borrowed from, int remoteOffset, int length) {
    return write(into, offset, from, remoteOffset, length);
  }

  @Override
  public boolean write(Registration from, int offset, Borrowed into, int remoteOffset, int length) {
    checkInside(from, offset, length);
    assertTrue(remoteOffset >= 0);
    transfers += full ? 0 : 1;
    return !full;
  }

  @Override
  public void close() {}
}
