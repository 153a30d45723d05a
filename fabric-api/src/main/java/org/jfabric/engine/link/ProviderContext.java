package org.jfabric.engine.link;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.IdentityHashMap;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.offheap.Block;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.spi.TransportContext;

/** What an endpoint gives its transports, and the memory that they have. Any thread may call it. */
final class ProviderContext implements TransportContext {
  private final EndpointOptions options;
  private final InetAddress localAddress;
  private final Reactor reactor;
  private final IdentityHashMap<ByteBuffer, Block> blocks = new IdentityHashMap<>();

  ProviderContext(EndpointOptions options, InetAddress localAddress, Reactor reactor) {
    this.options = options;
    this.localAddress = localAddress;
    this.reactor = reactor;
  }

  @Override
  public EndpointOptions options() {
    return options;
  }

  @Override
  public InetAddress localAddress() {
    return localAddress;
  }

  @Override
  public void wakeUp() {
    reactor.wakeUp();
  }

  @Override
  public ByteBuffer allocate(int bytes) throws IOException {
    return hold(Allocator.allocate(bytes)).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public ByteBuffer map(FileChannel file, int bytes) throws IOException {
    return hold(Block.map(file, FileChannel.MapMode.READ_WRITE, 0, bytes));
  }

  private synchronized ByteBuffer hold(Block block) {
    blocks.put(block.buffer(), block);
    return block.buffer();
  }

  @Override
  public void free(ByteBuffer buffer) {
    Block block;
    synchronized (this) {
      block = blocks.remove(buffer);
    }
    checkArgument(
        block != null, "The buffer is not this context's. Free what it returned, and only once.");
    requireNonNull(block).free();
  }

  /** Frees what is left, once the transports have closed. */
  synchronized void freeAll() {
    blocks.values().forEach(Block::free);
    blocks.clear();
  }
}
