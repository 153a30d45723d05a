package org.jfabric.engine.link;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.engine.offheap.Block;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Reactor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ScratchPoolTest {
  /** As when the heap is so full that the thread cannot report the lack of direct memory. */
  private static Block die() {
    Thread.currentThread().setUncaughtExceptionHandler((thread, cause) -> {});
    throw new InternalError();
  }

  @Test
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void linksGoOnIfTheAllocatingThreadDies() throws IOException {
    DomainLock lock = new DomainLock();
    Reactor reactor = new Reactor(lock);
    ScratchPool pool = new ScratchPool(reactor.mailbox(), ScratchPoolTest::die);
    assertThat(lock.get(pool::isReady)).isFalse();
    while (!lock.get(pool::isReady)) {
      LockSupport.parkNanos(1_000_000);
    }
    assertThat(pool.slabs()).isEmpty();
    reactor.close();
  }
}
