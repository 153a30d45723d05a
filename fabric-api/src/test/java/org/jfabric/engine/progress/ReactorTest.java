package org.jfabric.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which links a reactor polls and disarms, with pipes as their channels. */
@Timeout(20)
class ReactorTest {
  private final class PipeSource extends Source {
    final Pipe pipe = Pipe.open();
    private final SelectionKey key = reactor.watch(pipe.source().configureBlocking(false), this);
    int received;
    int disarmed;

    PipeSource() throws IOException {}

    void send() throws IOException {
      pipe.sink().write(ByteBuffer.allocate(1));
    }

    @Override
    protected boolean poll() {
      try {
        int count = pipe.source().read(ByteBuffer.allocate(1));
        received += count;
        return count > 0;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    protected boolean arm() {
      key.interestOps(SelectionKey.OP_READ);
      return false;
    }

    @Override
    protected void disarm() {
      key.interestOps(0);
      disarmed++;
    }
  }

  private final DomainLock lock = new DomainLock();
  private final List<PipeSource> links = new ArrayList<>();
  private Reactor reactor;

  @BeforeEach
  void open() throws IOException {
    reactor = new Reactor(lock);
    lock.lock();
  }

  @AfterEach
  void close() throws IOException {
    reactor.close();
    for (PipeSource link : links) {
      link.pipe.sink().close();
      link.pipe.source().close();
    }
  }

  private PipeSource addLink() throws IOException {
    PipeSource link = new PipeSource();
    links.add(link);
    reactor.addLink(link);
    return link;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aColdLinkIsHeardWhilePollsAlternateWithPushes(int pollsBefore) throws IOException {
    for (int i = 0; i < 5; i++) {
      addLink();
    }
    reactor.sleep(1);
    IntStream.range(0, pollsBefore).forEach(i -> reactor.poll());
    PipeSource cold = links.get(0);
    cold.send();
    assertThat(cold.place()).isEqualTo(Source.Place.COLD);
    while (cold.received == 0 && !Thread.currentThread().isInterrupted()) {
      reactor.pushOut();
      reactor.poll();
    }
    assertThat(cold.received).isEqualTo(1);
  }

  @Test
  void aBusyLinkIsDisarmedOnceBetweenTwoSleepsAndStillEndsThem() throws IOException {
    PipeSource link = addLink();
    for (int sleeps = 1; sleeps <= 3; sleeps++) {
      for (int i = 0; i < 1000; i++) {
        link.send();
        reactor.poll();
      }
      assertThat(link.disarmed).isEqualTo(sleeps);
      link.send();
      reactor.sleep(0);
      assertThat(reactor.poll()).isTrue();
    }
  }

  @Test
  void aWakeUpEndsTheNextSleepAlthoughASelectionComesBetween() throws IOException {
    PipeSource leaving = addLink();
    reactor.wakeUp();
    reactor.removeLink(leaving);
    reactor.sleep(0);
    assertThat(Thread.currentThread().isInterrupted()).as("ended by the timeout").isFalse();
  }
}
