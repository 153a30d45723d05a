package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jfabric.api.Access;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Couple;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** Mapped files that lack pages. A truncated file stands for a full disk, which fails alike. */
final class FileRules {
  /** In a bundle, in a frame, in one bulk payload, and in several. */
  private static final List<Integer> SIZES = List.of(8, 1000, 100_000, 2_500_000);

  /** What is left of each file; a whole number of pages of any size. */
  private static final int LEFT = 2 << 20;

  private static final int MAPPED = 2 * LEFT;
  private static final int TAG = 1;

  private FileRules() {}

  /** Returns a file that the node has mapped and one that it has wrapped, both then truncated. */
  private static List<MemoryRegion> truncatedFiles(Node node) throws IOException {
    Path path = Files.createTempFile("jfabric", null);
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.setLength(MAPPED);
      FileChannel.MapMode mode = FileChannel.MapMode.READ_WRITE;
      Access[] rights = {Access.REMOTE_READ, Access.REMOTE_WRITE};
      List<MemoryRegion> regions =
          List.of(
              node.domain.map(path, mode, 0, MAPPED, rights),
              node.domain.wrap(file.getChannel().map(mode, 0, MAPPED), rights));
      file.setLength(LEFT);
      return regions;
    } finally {
      Files.delete(path);
    }
  }

  /** Returns a range of which the second half is missing. */
  private static MemoryRegion broken(MemoryRegion file, int size) {
    return file.window(LEFT - size / 2, size, Access.REMOTE_READ, Access.REMOTE_WRITE);
  }

  @Rule("MEM-6")
  static Script aReadOrWriteOfAMissingPageFailsAlone() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          for (MemoryRegion file : truncatedFiles(couple.far())) {
            for (int size : SIZES) {
              MemoryRegion bad = broken(file, size);
              int whole = Math.min(size, LEFT / 4);
              MemoryRegion back = near.domain.allocate(whole);
              MemoryRegion local = near.filled(size, 1);
              long write = near.write(local, size, bad.remoteKey(), 0);
              long good = near.write(near.filled(whole, size), whole, file.remoteKey(), 0);
              long read = near.read(near.domain.allocate(size), size, bad.remoteKey(), 0);
              near.ok(List.of(good, near.read(back, whole, file.remoteKey(), 0)));
              near.ends(write, Status.FILE_ERROR);
              near.ends(read, Status.FILE_ERROR);
              Patterns.check(back, 0, whole, size);
            }
          }
          couple.checkUnharmed();
        });
  }

  @Rule("MEM-7")
  static Script aSendWriteOrReadWithAMissingPageOfItsOwnFailsAlone() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          Node far = couple.far();
          MemoryRegion target = far.domain.allocate(MAPPED, Access.values());
          for (MemoryRegion file : truncatedFiles(near)) {
            for (int size : SIZES) {
              MemoryRegion bad = broken(file, size);
              long write = near.write(bad, size, target.remoteKey(), 0);
              near.ok(near.write(near.filled(size, size), size, target.remoteKey(), 0));
              near.ends(write, Status.FILE_ERROR);
              near.ends(near.read(bad, size, target.remoteKey(), 0), Status.FILE_ERROR);
              Patterns.check(target, 0, size, size);

              long receive = far.receive(target, size, TAG);
              near.ends(near.send(bad, size, TAG), Status.FILE_ERROR);
              Couple.pass(near, far);
              far.drain();
              if (far.isOutstanding(receive)) {
                far.abort(receive, Status.CANCELLED);
              } else {
                far.ends(receive, Status.RETRACTED);
              }
            }
            assertThrows(FabricException.class, () -> file.putLong(LEFT, 1));
            assertThrows(FabricException.class, () -> file.get(LEFT, new byte[100]));
            assertThrows(FabricException.class, () -> file.put(LEFT, new long[100], 0, 100));
            checkCompiledLoads(file);
          }
          couple.checkUnharmed();
        });
  }

  /** The compiler chooses other instructions than the interpreter, and a fault in some is fatal. */
  private static void checkCompiledLoads(MemoryRegion file) {
    int good = 100_000;
    int refused = 0;
    long sum = 0;
    for (int i = 1; i <= 20 * good; i++) {
      try {
        sum += file.getInt(i % good == 0 ? LEFT : 0);
      } catch (FabricException e) {
        refused++;
      }
    }
    assertEquals(20, refused);
    assertEquals((20L * good - 20) * file.getInt(0), sum);
  }

  @Rule("MEM-8")
  static Script aReceiveIntoAMissingPageFailsAndItsMessageWaitsForTheNext() {
    return Script.alone(
        side -> {
          Couple couple = new Couple(side);
          Node near = couple.near();
          Node far = couple.far();
          for (MemoryRegion file : truncatedFiles(far)) {
            for (int size : SIZES) {
              MemoryRegion bad = broken(file, size);
              MemoryRegion message = near.filled(size, size);
              long early = far.receive(bad, size, TAG);
              long send = near.send(message, size, TAG);
              far.ends(early, Status.FILE_ERROR);
              far.ends(far.receive(bad, size, TAG), Status.FILE_ERROR);
              if (size < MAPPED - LEFT) { // A longer one fills the buffer, which has then ended.
                far.ends(
                    far.post(
                        new Operation()
                            .receiveMany(far.peer, 0)
                            .tag(TAG)
                            .memory(file, LEFT, MAPPED - LEFT)),
                    Status.FILE_ERROR);
                assertEquals(Status.FILE_ERROR, far.awaitUnasked().status());
              }
              long claim = far.ok(far.post(new Operation().claim(far.peer).tag(TAG))).place();
              far.ends(
                  far.post(new Operation().receiveClaimed(claim).memory(bad, 0, size)),
                  Status.FILE_ERROR);
              assertEquals(1, far.endpoint.statistics().unmatchedMessages());
              far.receivePattern(size, TAG, size);
              near.ok(send);
            }
          }
          couple.checkUnharmed();
        });
  }
}
