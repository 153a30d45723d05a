package org.jfabric.engine.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The control thread goes on, although its log throws too. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ControlLoopTest {
  private final Logger log = Logger.getLogger("org.jfabric");
  private final ControlLoop loop = new ControlLoop();

  ControlLoopTest() throws IOException {
    log.setFilter(
        record -> {
          throw new NoClassDefFoundError("of the log");
        });
  }

  @AfterEach
  void stop() {
    loop.stop();
    log.setFilter(null);
  }

  @Test
  void aTaskThatThrowsIsRunAgain() throws Exception {
    AtomicInteger attempts = new AtomicInteger();
    CompletableFuture<Integer> done = new CompletableFuture<>();
    loop.execute(
        () -> {
          switch (attempts.incrementAndGet()) {
            case 1 -> throw new InternalError("on purpose");
            case 2, 3 -> throw new OutOfMemoryError("on purpose");
            default -> done.complete(attempts.get());
          }
        });
    assertThat(done.get()).isEqualTo(4);
  }

  @Test
  void tasksAndTimersOutliveTheSelector() throws Exception {
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel source = pipe.source()) {
      pipe.sink().close();
      loop.watch(source.configureBlocking(false), SelectionKey.OP_READ, () -> {})
          .selector()
          .close();
    }
    CompletableFuture<Thread> runner = new CompletableFuture<>();
    loop.schedule(Duration.ofMillis(30), () -> runner.complete(Thread.currentThread()));
    assertThat(runner.get().getName()).isEqualTo("jfabric-control");
  }
}
