package org.jfabric.benchmarks.pair;

import static com.google.common.base.Preconditions.checkState;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.Header;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Aeron IPC with exclusive publications, the largest frames and busy polling. It has neither tags
 * nor completions. Fragments are copied straight to their place.
 */
final class OnAeron implements Messenger {
  private static final String CHANNEL = "aeron:ipc?term-length=16m|mtu=65504";

  private final @Nullable MediaDriver driver;
  private final Aeron aeron;
  private final ExclusivePublication publication;
  private final Image image;
  private final UnsafeBuffer memory = new UnsafeBuffer();
  private final Expected expected = new Expected();
  private final FragmentHandler copy = this::onFragment;
  private int filled;

  OnAeron(OtherSide other) throws IOException {
    // The driver moves the publisher's limit, and has no core to spin on.
    driver =
        other.isClient()
            ? MediaDriver.launch(
                new MediaDriver.Context()
                    .aeronDirectoryName(CommonContext.generateRandomDirName())
                    .threadingMode(ThreadingMode.SHARED)
                    .sharedIdleStrategy(new BackoffIdleStrategy(0, 0, 50_000, 1_000_000))
                    .termBufferSparseFile(false)
                    .dirDeleteOnShutdown(true))
            : null;
    String folder = other.swap(driver == null ? "" : driver.aeronDirectoryName());
    aeron =
        Aeron.connect(
            new Aeron.Context()
                .aeronDirectoryName(driver == null ? folder : driver.aeronDirectoryName())
                .preTouchMappedMemory(true));
    publication = aeron.addExclusivePublication(CHANNEL, other.isClient() ? 1 : 2);
    var subscription = aeron.addSubscription(CHANNEL, other.isClient() ? 2 : 1);
    while (!subscription.isConnected() || !publication.isConnected()) {
      LockSupport.parkNanos(1_000_000);
    }
    image = subscription.imageAtIndex(0);
  }

  @Override
  public void use(ByteBuffer buffer) {
    memory.wrap(buffer);
  }

  @Override
  public void send(int offset, int size) {
    for (long result = publication.offer(memory, offset, size);
        result < 0;
        result = publication.offer(memory, offset, size)) {
      checkState(
          result == Publication.BACK_PRESSURED || result == Publication.ADMIN_ACTION,
          "The publication has failed.");
      LockSupport.parkNanos(1); // The driver needs a core to lift the limit.
    }
  }

  @Override
  public void receive(int offset, int size) {
    expected.add(offset);
  }

  @Override
  public void drain() {
    while (expected.count() > 0) {
      checkState(
          image.poll(copy, expected.count()) > 0 || !image.isClosed(), "The other side has gone.");
    }
  }

  private void onFragment(DirectBuffer buffer, int offset, int length, Header header) {
    memory.putBytes(expected.nextOffset() + filled, buffer, offset, length);
    filled += length;
    if ((header.flags() & FrameDescriptor.END_FRAG_FLAG) != 0) {
      filled = 0;
      expected.removeNext();
    }
  }

  @Override
  public void close() {
    CloseHelper.closeAll(aeron, driver);
  }
}
