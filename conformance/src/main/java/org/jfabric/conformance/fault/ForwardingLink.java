package org.jfabric.conformance.fault;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * A link that is another one, to override a part of. It is also the other's faster paths. It has
 * the thread rules of a {@link Link}.
 */
public class ForwardingLink implements Link, BulkPath, OneSidedPath {
  private final Link inner;

  public ForwardingLink(Link inner) {
    this.inner = inner;
  }

  @Override
  public byte[] name() {
    return inner.name();
  }

  @Override
  public void connect(byte[] name) throws IOException {
    inner.connect(name);
  }

  @Override
  public int maxFrameBytes() {
    return inner.maxFrameBytes();
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    return inner.claim(length);
  }

  @Override
  public void commit() throws IOException {
    inner.commit();
  }

  @Override
  public void commit(Registration memory, int offset, int length) throws IOException {
    innerBulk().commit(memory, offset, length);
  }

  @Override
  public boolean flush() throws IOException {
    return inner.flush();
  }

  @Override
  public boolean poll() throws IOException {
    return inner.poll();
  }

  @Override
  public boolean arm() throws IOException {
    return inner.arm();
  }

  @Override
  public long intake() {
    return inner.intake();
  }

  @Override
  public boolean hasDelivered() throws IOException {
    return inner.hasDelivered();
  }

  @Override
  public void disarm() throws IOException {
    inner.disarm();
  }

  @Override
  public @Nullable BulkPath bulk() {
    return inner.bulk() == null ? null : this;
  }

  @Override
  public boolean sendsAhead() {
    return innerBulk().sendsAhead();
  }

  @Override
  public int minBytes() {
    return innerBulk().minBytes();
  }

  @Override
  public @Nullable Registration register(ByteBuffer memory) throws IOException {
    return innerBulk().register(memory);
  }

  @Override
  public @Nullable Registration registerFile(ByteBuffer memory) throws IOException {
    return innerBulk().registerFile(memory);
  }

  @Override
  public boolean sentZeros() {
    return innerBulk().sentZeros();
  }

  @Override
  public @Nullable Registration registerHeap(ByteBuffer memory) throws IOException {
    return innerBulk().registerHeap(memory);
  }

  @Override
  public void receive(Registration memory, int offset, int length) throws IOException {
    innerBulk().receive(memory, offset, length);
  }

  @Override
  public boolean redirectSend(Registration copy, int offset) throws IOException {
    return innerBulk().redirectSend(copy, offset);
  }

  @Override
  public boolean redirectReceive(Registration copy, int offset) throws IOException {
    return innerBulk().redirectReceive(copy, offset);
  }

  @Override
  public @Nullable OneSidedPath oneSided() {
    return inner.oneSided() == null || bulk() == null ? null : this;
  }

  @Override
  public @Nullable Loan lend(ByteBuffer memory, boolean readable, boolean writable)
      throws IOException {
    return requireNonNull(inner.oneSided()).lend(memory, readable, writable);
  }

  @Override
  public Borrowed borrow(byte[] ticket) throws IOException {
    return requireNonNull(inner.oneSided()).borrow(ticket);
  }

  @Override
  public boolean read(Registration into, int offset, Borrowed from, int remoteOffset, int length)
      throws IOException {
    return requireNonNull(inner.oneSided()).read(into, offset, from, remoteOffset, length);
  }

  @Override
  public boolean write(Registration from, int offset, Borrowed into, int remoteOffset, int length)
      throws IOException {
    return requireNonNull(inner.oneSided()).write(from, offset, into, remoteOffset, length);
  }

  @Override
  public void close() throws IOException {
    inner.close();
  }

  private BulkPath innerBulk() {
    return requireNonNull(inner.bulk());
  }
}
