package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.Backing;
import org.jfabric.api.Domain;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A region as its own process sees it. */
class RegionTest {
  private final Domain domain = Fabric.open(new Pipes());

  @AfterEach
  void close() {
    domain.close();
  }

  /** Three buffers whose edges fall inside values. */
  private MemoryRegion ragged() {
    return domain.wrap(
        IntStream.of(3, 0, 14, 47).mapToObj(ByteBuffer::allocateDirect).toList(),
        Backing.NOT_A_FILE);
  }

  @Test
  void valuesAreLittleEndianAtEveryOffset() {
    for (MemoryRegion region :
        List.of(domain.allocate(64), ragged(), domain.allocate(70).window(5, 64))) {
      for (int offset = 0; offset <= 56; offset++) {
        region.putLong(offset, 0x88776655_44332211L);
        assertThat(region.getByte(offset)).isEqualTo((byte) 0x11);
        assertThat(region.getInt(offset + 4L)).isEqualTo(0x88776655);
        region.putFloat(offset, -1.5f);
        region.putByte(offset + 7L, (byte) 1);
        assertThat(region.getLong(offset)).isEqualTo(0x01776655_bfc00000L);
        region.putDouble(offset, Math.PI);
        assertThat(region.getDouble(offset)).isEqualTo(Math.PI);
        assertThat(region.getFloat(offset)).isEqualTo(Float.intBitsToFloat(0x54442d18));
      }
    }
  }

  @Test
  void arraysOfEachTypeCrossTheEdgesOfBuffers() {
    MemoryRegion region = ragged();
    long[] longs = new long[4];
    region.put(1, new long[] {9, -1, 2, Long.MIN_VALUE}, 1, 3);
    region.get(1, longs, 1, 3);
    assertThat(longs).containsExactly(0, -1, 2, Long.MIN_VALUE);
    int[] ints = new int[5];
    region.put(1, new int[] {7}, 0, 1);
    region.get(1, ints, 0, 5);
    assertThat(ints).containsExactly(7, -1, 2, 0, 0);
    float[] floats = new float[5];
    region.put(2, new float[] {1, 2, 3, 4, 5}, 0, 5);
    region.get(2, floats, 0, 5);
    assertThat(floats).containsExactly(1, 2, 3, 4, 5);
    assertThat(region.getFloat(14)).isEqualTo(4);
    double[] doubles = new double[3];
    region.put(0, new double[] {0.1, 0.2, 0.3}, 0, 3);
    region.get(0, doubles, 0, 3);
    assertThat(doubles).containsExactly(0.1, 0.2, 0.3);
    assertThat(region.getDouble(16)).isEqualTo(0.3);
  }

  @Test
  void anAccessOutsideTheRegionChangesNothing() {
    MemoryRegion whole = domain.allocate(32);
    MemoryRegion window = whole.window(8, 16);
    assertThatThrownBy(() -> window.putLong(9, -1)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> window.putByte(-1, (byte) 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> window.put(0, new long[] {1, 1, 1}, 0, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> window.put(0, new int[] {1}, 0, 2))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> window.window(8, Long.MAX_VALUE))
        .isInstanceOf(IndexOutOfBoundsException.class);
    byte[] bytes = new byte[32];
    whole.get(0, bytes);
    assertThat(bytes).containsOnly(0);
  }

  @Test
  void aRegionPastTheLimitOnDirectMemoryIsRefusedWithoutTrying() {
    assertThatThrownBy(() -> domain.allocate(1L << 40))
        .isInstanceOf(FabricException.class)
        .hasMessageContaining("MaxDirectMemorySize")
        .hasNoCause();
  }

  @Test
  void localAtomicsReturnTheOldValue() {
    MemoryRegion region = domain.allocate(16);
    assertThat(region.fetchAtomicInt(4, AtomicOp.ADD, -5)).isZero();
    assertThat(region.compareAndSwapInt(4, -5, 6)).isEqualTo(-5);
    assertThat(region.compareAndSwapLong(0, 1, 2)).isEqualTo(6L << 32);
    assertThat(region.fetchAtomicFloat(8, AtomicOp.MIN, -2.5f)).isZero();
    assertThat(region.getFloat(8)).isEqualTo(-2.5f);
    assertThatThrownBy(() -> region.fetchAtomicLong(4, AtomicOp.ADD, 1))
        .hasMessageContaining("misaligned");
  }

  @Test
  void memoryThatMayBeAFileHasNoAtomics(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("data"), new byte[64]);
    for (MemoryRegion region :
        List.of(
            domain.map(file, FileChannel.MapMode.READ_WRITE, 0, 64),
            domain.wrap(ByteBuffer.allocateDirect(64)))) {
      assertThatThrownBy(() -> region.fetchAtomicLong(0, AtomicOp.ADD, 1))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContaining("NOT_A_FILE");
      assertThatThrownBy(() -> region.window(0, 8, Access.REMOTE_ATOMIC))
          .hasMessageContaining("NOT_A_FILE");
    }
  }

  @Test
  void badSourcesOfMemoryNameTheRemedy(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("data"), new byte[64]);
    assertThatThrownBy(() -> domain.wrap(ByteBuffer.allocate(8)))
        .hasMessageContaining("allocateDirect");
    assertThatThrownBy(() -> domain.map(file, FileChannel.MapMode.READ_WRITE, 1, 64))
        .hasMessageContaining("grow the file");
    assertThatThrownBy(
            () -> domain.map(folder.resolve("none"), FileChannel.MapMode.READ_ONLY, 0, 1))
        .isInstanceOf(FabricException.class)
        .hasMessageContaining("exists");
    assertThatThrownBy(
            () -> domain.map(file, FileChannel.MapMode.READ_ONLY, 0, 64, Access.REMOTE_WRITE))
        .hasMessageContaining("Drop that right");
    assertThatThrownBy(
            () -> domain.map(file, FileChannel.MapMode.READ_ONLY, 0, 64).putByte(0, (byte) 1))
        .hasMessageContaining("read-only");
    assertThat(file).hasSize(64);
  }

  /** The build limits direct memory to 256 MiB. */
  @Test
  void runningOutOfDirectMemoryNamesTheFlagAndHarmsNothing() {
    assertThatThrownBy(() -> domain.allocate(1L << 40))
        .isInstanceOf(FabricException.class)
        .hasMessageContaining("-XX:MaxDirectMemorySize");
    for (int i = 0; i < 4; i++) {
      MemoryRegion region = domain.allocate(i % 2 == 0 ? 60 << 20 : 220 << 20);
      assertThat(region.getLong(0)).isZero();
      region.putLong(0, 1);
      region.close();
    }
  }

  @Test
  void reusedMemoryIsZeroed() {
    try (MemoryRegion region = domain.allocate(40_000)) {
      region.putLong(39_992, -1);
    }
    assertThat(domain.allocate(40_000).getLong(39_992)).isZero();
  }

  @Test
  void deeplyNestedWindowsCloseWithTheirRegion() {
    MemoryRegion region = domain.allocate(8);
    MemoryRegion window = region;
    for (int i = 0; i < 100_000; i++) {
      window = window.window(0, 8);
    }
    region.close();
    assertThat(window.released()).isDone();
    assertThat(region.released()).isDone();
  }

  @Test
  void aReleasedFileIsUnmapped(@TempDir Path folder) throws IOException {
    Path file = Files.write(folder.resolve("data"), new byte[64]).toRealPath();
    Path maps = Path.of("/proc/self/maps");
    MemoryRegion region = domain.map(file, FileChannel.MapMode.READ_ONLY, 0, 64);
    MemoryRegion window = region.window(0, 8);
    assertThat(Files.readString(maps)).contains(file.toString());
    region.close();
    assertThat(Files.readString(maps)).doesNotContain(file.toString());
    assertThatThrownBy(() -> window.getLong(0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(
            () -> domain.map(file, FileChannel.MapMode.READ_ONLY, 0, 64, Access.REMOTE_WRITE))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(Files.readString(maps)).doesNotContain(file.toString());
  }

  @Test
  void theProgramsOwnDeadBuffersDoNotStandInTheWay() {
    assertThat(ByteBuffer.allocateDirect(150 << 20).capacity()).isPositive();
    assertThat(domain.allocate(150 << 20).size()).isPositive();
  }

  @Test
  @Timeout(60)
  void wrappedMemoryIsNotReleasedUnderAnAccessor() throws InterruptedException {
    ByteBuffer memory = ByteBuffer.allocateDirect(1 << 20);
    byte[] ones = new byte[1 << 20];
    Arrays.fill(ones, (byte) 1);
    for (int round = 0; round < 100; round++) {
      MemoryRegion region = domain.wrap(memory);
      CountDownLatch writing = new CountDownLatch(1);
      Thread writer =
          new Thread(
              () ->
                  assertThatThrownBy(
                          () -> {
                            while (true) {
                              region.put(0, ones);
                              writing.countDown();
                            }
                          })
                      .isInstanceOf(IllegalStateException.class));
      writer.start();
      writing.await();
      region.close();
      region.released().join();
      memory.put(memory.capacity() - 1, (byte) 2);
      writer.join();
      assertThat(memory.get(memory.capacity() - 1)).isEqualTo((byte) 2);
    }
  }
}
