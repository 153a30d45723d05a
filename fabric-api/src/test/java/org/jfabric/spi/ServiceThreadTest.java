package org.jfabric.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ServiceThreadTest {
  @Test
  void itOutlivesItsTurnsAndItsReportAndReportsASeriesOnce() throws InterruptedException {
    AtomicInteger turns = new AtomicInteger();
    List<Throwable> reported = new CopyOnWriteArrayList<>();
    ServiceThread.start(
            "failing",
            () ->
                switch (turns.incrementAndGet()) {
                  case 1 -> throw new IOException();
                  case 2 -> throw new OutOfMemoryError();
                  case 3 -> {
                    Thread.currentThread().interrupt();
                    throw new NoClassDefFoundError();
                  }
                  default -> Thread.currentThread().isInterrupted();
                },
            failure -> {
              reported.add(failure);
              throw new OutOfMemoryError();
            })
        .join();
    assertThat(turns).hasValue(4);
    assertThat(reported).singleElement().isInstanceOf(IOException.class);
  }
}
