package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** Remote keys, good and bad. */
final class KeyRules {
  private static final int SIZE = 100_000;

  private KeyRules() {}

  @Rule("KEY-1")
  static Script aKeyWorksInEveryFormAndFromEveryEndpoint() {
    return Script.pair(
        side -> {
          Node node = side.join();
          MemoryRegion bytes = node.domain.allocate(48);
          byte[] raw = new byte[(int) node.ok(node.receive(bytes, 48, 1)).length()];
          bytes.get(0, raw);
          RemoteKey key = RemoteKey.fromBytes(raw);
          ByteArrayOutputStream stored = new ByteArrayOutputStream();
          try (ObjectOutputStream out = new ObjectOutputStream(stored)) {
            out.writeObject(key);
          }
          Address secondEndpoint = Address.parse(side.hear());
          for (Object form :
              List.of(
                  key,
                  RemoteKey.parse(" " + key + "\n"),
                  new ObjectInputStream(new ByteArrayInputStream(stored.toByteArray()))
                      .readObject())) {
            Node reader = side.open();
            for (Address owner : List.of(node.peer.address(), secondEndpoint)) {
              reader.aimAt(owner);
              MemoryRegion local = reader.domain.allocate(SIZE);
              reader.ok(reader.read(local, SIZE, (RemoteKey) form, 0));
              Patterns.check(local, 0, SIZE, 1);
            }
          }
        },
        side -> {
          Node node = side.join();
          byte[] raw = node.filled(SIZE, 1, Access.REMOTE_READ).remoteKey().toBytes();
          node.postSilent(() -> node.endpoint.injectTagged(node.peer, raw, 0, raw.length, 1));
          side.tell(node.domain.openEndpoint(node.queue, side.options()).address());
        });
  }

  @Rule("KEY-2")
  static Script aTruncatedOrAlteredKeyIsRefusedWhenParsed() {
    return Script.alone(
        side -> {
          byte[] good = side.open().domain.allocate(8, Access.REMOTE_READ).remoteKey().toBytes();
          for (int length = 0; length < good.length; length++) {
            refusedAs("truncated", Arrays.copyOf(good, length));
          }
          for (int bit = 0; bit < 8 * good.length; bit++) {
            byte[] altered = good.clone();
            altered[bit / 8] ^= (byte) (1 << (bit % 8));
            refusedAs("altered", altered);
          }
        });
  }

  private static void refusedAs(String word, byte[] key) {
    String message =
        String.valueOf(
            assertThrows(IllegalArgumentException.class, () -> RemoteKey.fromBytes(key))
                .getMessage());
    assertTrue(message.contains(word), message);
  }

  @Rule("KEY-3")
  static Script aBadAccessHasItsOwnStatusMovesNoByteAndKeepsTheLink() {
    return Script.pair(
        side -> {
          Node node = side.join();
          RemoteKey good = side.hearKey();
          RemoteKey noRights = side.hearKey();
          MemoryRegion local = node.filled(SIZE + 1L, 2);
          node.ok(node.read(node.domain.allocate(8), 8, good, 0)); // It may now hold a lease.

          refused(node, local, side.hearKey(), 0, Status.STALE_KEY);
          refused(
              node,
              local,
              node.domain.allocate(SIZE, Access.values()).remoteKey(),
              0,
              Status.FOREIGN_KEY);
          refused(node, local, noRights, 0, Status.ACCESS_DENIED);
          refused(node, local, forged(noRights, 1, 0xff), 0, Status.ACCESS_DENIED);
          refused(node, local, forged(good, 24, 1), 0, Status.INVALID_KEY);
          refused(node, local, forged(good, 19, 0x80), 0, Status.INVALID_KEY);
          refused(node, local, forged(good, 38, 1), SIZE, Status.OUT_OF_BOUNDS);
          for (long offset : new long[] {SIZE, -8, Long.MIN_VALUE, Long.MAX_VALUE - 7, 1L << 32}) {
            refused(node, local, good, offset, Status.OUT_OF_BOUNDS);
          }
          node.ends(node.write(local, SIZE + 1L, good, 0), Status.OUT_OF_BOUNDS);
          node.ends(node.read(local, SIZE + 1L, good, 0), Status.OUT_OF_BOUNDS);
          Patterns.check(local, 0, SIZE + 1L, 2);
          node.ok(node.read(local, SIZE, good, 0));
          Patterns.check(local, 0, SIZE, 1);
          side.meet();
        },
        side -> {
          Node node = side.join();
          MemoryRegion whole = node.filled(3L * SIZE, 1L - SIZE);
          MemoryRegion closed = whole.window(SIZE, SIZE, Access.values());
          RemoteKey stale = closed.remoteKey();
          closed.close();
          List.of(whole.window(SIZE, SIZE, Access.values()).remoteKey(), whole.remoteKey(), stale)
              .forEach(side::tell);
          side.meet();
          Patterns.check(whole, 0, 3L * SIZE, 1L - SIZE);
        });
  }

  private static void refused(
      Node node, MemoryRegion local, RemoteKey key, long offset, Status status) {
    for (int size : new int[] {8, SIZE}) {
      node.ends(node.read(local, size, key, offset), status);
      node.ends(node.write(local, size, key, offset), status);
      node.ends(
          node.post(
              context ->
                  node.endpoint.writeData(node.peer, local, 0, size, key, offset, 1, context)),
          status);
    }
    node.ends(
        node.post(
            context ->
                node.endpoint.atomic(
                    node.peer, AtomicOp.ADD, AtomicType.LONG, 1, key, offset, context)),
        status);
  }

  /** Changes a byte of a key and mends the checksum, as somebody would on purpose. */
  private static RemoteKey forged(RemoteKey key, int index, int bits) {
    ByteBuffer bytes = ByteBuffer.wrap(key.toBytes()).order(ByteOrder.LITTLE_ENDIAN).putInt(4, 0);
    bytes.put(index, (byte) (bytes.get(index) ^ bits));
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.array());
    return RemoteKey.fromBytes(bytes.putInt(4, (int) checksum.getValue()).array());
  }
}
