package org.jfabric.benchmarks.pair;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Netty on epoll, with pooled direct buffers, void promises and one flush for a window. The
 * measuring thread is the event loop, and spins. Sizes are known, so the stream needs no framing.
 */
final class OnNetty extends SimpleChannelInboundHandler<ByteBuf> implements Messenger {
  /** Copying a short message into a shared buffer is cheaper than giving it one of its own. */
  private static final int COPIED_BYTES = 1024;

  private final ManualIoEventLoop loop =
      new ManualIoEventLoop(Thread.currentThread(), EpollIoHandler.newFactory());
  private final Expected expected = new Expected();
  private final boolean answers;
  private @Nullable Channel channel;
  private @Nullable ByteBuf gathered;
  private ByteBuf memory = Unpooled.EMPTY_BUFFER;
  private int size;
  private int filled;

  OnNetty(OtherSide other) throws IOException {
    InetAddress host = InetAddress.getLoopbackAddress();
    answers = !other.isClient();
    if (other.isClient()) {
      await(
          new Bootstrap()
              .group(loop)
              .channel(EpollSocketChannel.class)
              .handler(this)
              .connect(host, Integer.parseInt(other.swap(""))));
    } else {
      Channel listener =
          await(
              new ServerBootstrap()
                  .group(loop)
                  .channel(EpollServerSocketChannel.class)
                  .childHandler(this)
                  .bind(host, 0));
      other.swap(Integer.toString(((InetSocketAddress) listener.localAddress()).getPort()));
    }
    while (channel == null) {
      loop.runNow();
    }
  }

  @CanIgnoreReturnValue
  private Channel await(ChannelFuture future) {
    while (!future.isDone()) {
      loop.runNow();
    }
    return future.syncUninterruptibly().channel();
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    channel = context.channel();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    while (bytes.isReadable()) {
      int part = Math.min(bytes.readableBytes(), size - filled);
      bytes.readBytes(memory, expected.nextOffset() + filled, part);
      filled += part;
      if (filled == size) {
        filled = 0;
        expected.removeNext();
      }
    }
  }

  @Override
  public void use(ByteBuffer buffer) {
    memory = Unpooled.unreleasableBuffer(Unpooled.wrappedBuffer(buffer));
  }

  @Override
  public void send(int offset, int bytes) {
    if (bytes > COPIED_BYTES) {
      write(memory.slice(offset, bytes));
    } else {
      gathered =
          (gathered == null ? requireNonNull(channel).alloc().ioBuffer(COPIED_BYTES) : gathered)
              .writeBytes(memory, offset, bytes);
    }
    if (answers) {
      flush();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A void promise reports to the pipeline.
  private void write(ByteBuf bytes) {
    requireNonNull(channel).write(bytes, channel.voidPromise());
  }

  private void flush() {
    if (gathered != null) {
      write(gathered);
      gathered = null;
    }
    requireNonNull(channel).flush();
  }

  @Override
  public void receive(int offset, int bytes) {
    size = bytes;
    expected.add(offset);
  }

  @Override
  public void drain() {
    flush();
    while (expected.count() > 0 || !requireNonNull(channel).isWritable()) {
      checkState(requireNonNull(channel).isActive(), "The other side has gone.");
      loop.runNow();
    }
  }
}
