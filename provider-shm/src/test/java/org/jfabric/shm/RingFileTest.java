package org.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The life of ring files, and their rings in use and damaged. */
@Timeout(60)
class RingFileTest {
  private static final int RING_BYTES = 1 << 20;

  @TempDir Path folder;

  private final List<Integer> delivered = new ArrayList<>();
  private final List<Integer> checksums = new ArrayList<>();

  private LinkContext context(SocketChannel socket) {
    return new LinkContext() {
      @Override
      public void onTransferDone() {}

      @Override
      public void wakeUp() {}

      @Override
      public boolean isDialer() {
        return true;
      }

      @Override
      public SocketChannel socket() {
        return socket;
      }

      @Override
      public SelectionKey watch(SelectableChannel channel) {
        return null;
      }

      @Override
      public void onFrame(ByteBuffer buffer, int offset, int length) {
        delivered.add(buffer.getInt(offset));
        checksums.add(buffer.slice(offset, length).hashCode());
      }

      @Override
      public void onBulkSent() {}

      @Override
      public void onBulkReceived() {}

      @Override
      public void onFailure(IOException cause) {}
    };
  }

  private final TransportContext memory =
      new TransportContext() {
        @Override
        public EndpointOptions options() {
          return EndpointOptions.defaults();
        }

        @Override
        public InetAddress localAddress() {
          return InetAddress.getLoopbackAddress();
        }

        @Override
        public void wakeUp() {}
      };

  private Doorbell doorbell() throws IOException {
    return new Doorbell(context(null), ByteBuffer.allocate(Doorbell.BUFFER_BYTES));
  }

  @Test
  void aFileIsPrivateAndHasANameOnlyUntilItIsOpened() throws IOException {
    RingFile dialer = RingFile.create(memory, folder, RING_BYTES);
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(folder.resolve(dialer.name()))))
        .isEqualTo("rw-------");
    RingFile acceptor = RingFile.open(memory, folder, dialer.name());
    assertThat(folder).isEmptyDirectory();
    dialer.close();
    acceptor.close();
    RingFile.create(memory, folder, RING_BYTES).close();
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneSidesCloseLeavesTheOtherItsPages(boolean dialerFirst) throws IOException {
    RingFile dialer = RingFile.create(memory, folder, RING_BYTES);
    RingFile acceptor = RingFile.open(memory, folder, dialer.name());
    RingFile first = dialerFirst ? dialer : acceptor;
    RingFile last = dialerFirst ? acceptor : dialer;
    first.outgoing().put(Ring.RECORDS, (byte) 7);
    first.close();
    assertThat(last.incoming().get(Ring.RECORDS)).isEqualTo((byte) 7);
    last.close();
  }

  @Test
  void aFileThatKilledSidesLeftIsSweptByTheNextEndpoint() throws IOException {
    RingFile inUse = RingFile.create(memory, folder, RING_BYTES);
    for (String name : List.of("jfabric-1.ring", "precious")) {
      assertThat(Files.createFile(folder.resolve(name)).toFile().setLastModified(1000)).isTrue();
    }
    try (Domain domain = Fabric.open("shm")) {
      domain.openEndpoint(
          domain.openCompletionQueue(),
          EndpointOptions.defaults().with(ShmProvider.FOLDER, folder.toString()));
    }
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("precious", inUse.name());
    inUse.close();
  }

  @Test
  void eachFurtherBusyRingIsSmallerUntilOneCloses() {
    Growth growth = new Growth(folder);
    assertThat(IntStream.range(0, 10).map(i -> growth.take(RING_BYTES) >> 10))
        .containsExactly(1024, 512, 340, 256, 204, 168, 144, 128, 128, 128);
    IntStream.range(0, 9).forEach(i -> growth.give());
    assertThat(growth.take(RING_BYTES)).isEqualTo(RING_BYTES / 2);
  }

  @Test
  void aPeerCannotNameAnyOtherFile() throws IOException {
    Path precious = Files.write(folder.resolve("precious"), new byte[1 << 20]);
    Files.createSymbolicLink(folder.resolve("jfabric-1.ring"), precious);
    Files.write(folder.resolve("jfabric-2.ring"), new byte[10]);
    for (String name :
        List.of(
            "precious",
            "../" + folder.getFileName() + "/precious",
            "jfabric-1.ring",
            "jfabric-2.ring",
            "jfabric-3.ring",
            "")) {
      assertThatThrownBy(() -> RingFile.open(memory, folder, name)).isInstanceOf(IOException.class);
    }
    assertThat(precious).hasSize(1 << 20);
    assertThat(folder.toFile().list()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      longs = {-1, -2, 128 * 1024 + 65, RING_BYTES - 128, RING_BYTES, 1L << 32, Long.MAX_VALUE})
  void aBadMarkIsAViolation(long mark) throws IOException {
    assertMarkIsRefused(RING_BYTES, mark);
  }

  @Test
  void aMarkOfLawfulLengthThatPassesTheRingsEndIsAViolation() throws IOException {
    assertMarkIsRefused(Ring.FIRST_BYTES, Ring.FIRST_BYTES - 128);
  }

  private void assertMarkIsRefused(int ringBytes, long mark) throws IOException {
    RingFile file = RingFile.create(memory, folder, ringBytes);
    Ring.LONG.set(file.incoming(), Ring.RECORDS, mark);
    RingReader reader = new RingReader(context(null), file.incoming(), doorbell());
    assertThatThrownBy(reader::poll).isInstanceOf(ProtocolException.class);
    assertThat(delivered).isEmpty();
    file.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 8, 1 << 30, 5L << 32 | 8192})
  void aBadReaderPositionIsAViolation(long position) throws IOException {
    RingFile file = RingFile.create(memory, folder, RING_BYTES);
    Ring.LONG.set(file.outgoing(), Ring.READER_POSITION, position);
    RingWriter writer = new RingWriter(file, doorbell(), new Growth(folder));
    assertThatThrownBy(
            () -> {
              while (writer.claim(1000) != null) {
                writer.commit();
              }
            })
        .isInstanceOf(ProtocolException.class);
    file.close();
  }

  @Test
  void aReaderThatOnlyLooksForAnswersKeepsUpWithAFasterWriter() throws IOException {
    RingFile file = RingFile.create(memory, folder, RING_BYTES);
    Doorbell doorbell = doorbell();
    RingWriter writer = new RingWriter(file, doorbell, new Growth(folder));
    RingReader reader = new RingReader(context(null), file.outgoing(), doorbell);
    Patience patience = new Patience();
    for (int frame = 0; frame < 30_000; frame++) {
      ByteBuffer place = writer.claim(4 + frame * 7 % 900);
      place.putInt(place.position(), frame);
      writer.commit();
      writer.prepareForLikeFrame();
      if (frame % 3 == 2) {
        assertThat(reader.pollForAnswer(patience)).isTrue();
      }
    }
    assertThat(delivered).isEqualTo(IntStream.range(0, 30_000).boxed().toList());
    file.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {Ring.FIRST_BYTES, RING_BYTES})
  void handingRecordsBackSpoilsNoFrameAndLeavesAnEmptyRingRoom(int ringBytes) throws IOException {
    RingFile file = RingFile.create(memory, folder, ringBytes);
    Doorbell doorbell = doorbell();
    RingWriter writer = new RingWriter(file, doorbell, new Growth(folder));
    RingReader reader = new RingReader(context(null), file.outgoing(), doorbell);
    Random random = new Random(1);
    List<Integer> sent = new ArrayList<>();
    while (sent.size() < 3000) {
      int longest = writer.maxFrameBytes();
      byte[] frame = new byte[Math.min(longest, 4 + random.nextInt(1 << random.nextInt(19)))];
      random.nextBytes(frame);
      ByteBuffer place;
      while ((place = writer.claim(frame.length)) == null) {
        assertThat(checksums).as("a ring that refuses is not empty").hasSizeLessThan(sent.size());
        assertThat(reader.poll()).isTrue();
      }
      place.put(place.position(), frame);
      writer.commit();
      sent.add(ByteBuffer.wrap(frame).hashCode());
      if (random.nextInt(4) == 0) {
        reader.poll();
      }
    }
    while (checksums.size() < sent.size()) {
      assertThat(reader.poll()).isTrue();
    }
    assertThat(checksums).isEqualTo(sent);
    file.close();
  }

  @Test
  void sidesWithDifferentFoldersAreToldToUseTcp() throws IOException {
    try (Domain domain = Fabric.open("shm")) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint server = domain.openEndpoint(queue);
      Endpoint client =
          domain.openEndpoint(
              queue, EndpointOptions.defaults().with(ShmProvider.FOLDER, folder.toString()));
      assertThat(client.flush(client.addressVector().insert(server.address()), 1).accepted())
          .isTrue();
      Completions done = new Completions(1);
      assertThat(queue.read(done, Duration.ofSeconds(20))).isEqualTo(1);
      assertThat(done.message(0)).contains("one host", "use tcp");
    }
    assertThat(folder).isEmptyDirectory();
  }
}
