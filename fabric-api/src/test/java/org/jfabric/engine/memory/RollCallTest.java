package org.jfabric.engine.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jfabric.api.Access;
import org.jfabric.api.Counter;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.engine.offheap.Allocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledForJreRange;

@EnabledForJreRange(maxVersion = 20, disabledReason = "Arenas take the roll call's place.")
@Timeout(60)
class RollCallTest {
  private static final int BYTES = 16 << 20;

  private final CountDownLatch inside = new CountDownLatch(1);
  private final CountDownLatch goOn = new CountDownLatch(1);

  /** Its first accessor waits to be let go on, and each later one takes its time. */
  private final class Slow extends RegionAccessors {
    Slow() {
      super(new Storage(Storage.Origin.WRAPPED, List.of(ByteBuffer.allocateDirect(8)), true), 0, 8);
    }

    @Override
    void enter() {
      inside.countDown();
      Uninterruptibles.awaitUninterruptibly(goOn);
      Uninterruptibles.sleepUninterruptibly(20, TimeUnit.MILLISECONDS);
    }

    @Override
    void leave() {}

    @Override
    public RemoteKey remoteKey() {
      throw new UnsupportedOperationException();
    }

    @Override
    public MemoryRegion window(long offset, long length, Access... rights) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void countRemoteWrites(Counter counter) {}

    @Override
    public CompletableFuture<Void> released() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }

  @Test
  void memoryWaitsForAnAccessorThatBeganEarlierButNotForLaterOnes()
      throws IOException, InterruptedException {
    Allocator.freeAllUnused();
    AtomicBoolean isOver = new AtomicBoolean();
    Slow region = new Slow();
    Thread accessor =
        new Thread(
            () -> {
              while (!isOver.get()) {
                region.putLong(0, 1);
              }
            });
    accessor.start();
    try {
      inside.await();
      Allocator.discardAfterAccessors(Allocator.allocate(BYTES));
      Allocator.freeAllUnused();
      long held = directBytes();
      assertThat(held).isGreaterThan(BYTES);
      goOn.countDown();
      Allocator.freeAllUnused();
      assertThat(directBytes()).isLessThan(held - BYTES / 2);
    } finally {
      isOver.set(true);
      goOn.countDown();
      accessor.join();
    }
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getTotalCapacity)
        .sum();
  }
}
