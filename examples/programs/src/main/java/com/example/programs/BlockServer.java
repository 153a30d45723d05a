package com.example.programs;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jfabric.api.Access;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.async.AsyncEndpoint;

/**
 * Serves the blocks of a 3 GiB file, as a shuffle service does. A client asks where some blocks
 * lie, and reads them all with one operation. With no argument this is the server, which starts
 * three clients and kills one.
 */
public final class BlockServer {
  private static final long FILE_BYTES = 3L << 30;
  private static final int BLOCKS = 600;
  private static final int BLOCK_BYTES = 64 * 1024;
  private static final int BATCH = 32;
  private static final int CLIENTS = 3;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private BlockServer() {}

  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      fetch(args[0], Long.parseLong(args[1]));
      return;
    }
    Path file = Files.createTempFile("blocks", null);
    try {
      serve(file, writeBlocks(file));
    } finally {
      Files.delete(file);
    }
  }

  private static byte[] content(int key) {
    byte[] block = new byte[BLOCK_BYTES];
    new Random(key).nextBytes(block);
    return block;
  }

  /** Spreads the blocks over a sparse file, and returns each key's offset. */
  private static long[] writeBlocks(Path file) throws IOException {
    long[] offsets = new long[BLOCKS];
    try (RandomAccessFile blocks = new RandomAccessFile(file.toFile(), "rw")) {
      for (int key = 0; key < BLOCKS; key++) {
        offsets[key] = FILE_BYTES - BLOCK_BYTES - key * (FILE_BYTES / BLOCKS);
        blocks.seek(offsets[key]);
        blocks.write(content(key));
      }
    }
    return offsets;
  }

  private static void serve(Path file, long[] offsets) throws Exception {
    List<Process> clients = new ArrayList<>();
    try (AsyncEndpoint server = AsyncEndpoint.open()) {
      RemoteKey key =
          server
              .domain()
              .map(file, FileChannel.MapMode.READ_ONLY, 0, FILE_BYTES, Access.REMOTE_READ)
              .remoteKey();
      EventQueue events = server.domain().openEventQueue();
      server.endpoint().report(events);
      CountDownLatch busy = new CountDownLatch(20);
      server.serve(
          "locate",
          request -> {
            busy.countDown();
            return locate(request.bytes(), key, offsets);
          });

      clients.add(Children.start(BlockServer.class, server.address(), Long.MAX_VALUE));
      Children.check(
          busy.await(PATIENCE.toSeconds(), TimeUnit.SECONDS), "the first client is fetching");
      while (clients.size() < CLIENTS) {
        clients.add(Children.start(BlockServer.class, server.address(), 200));
      }
      Map<Event.Kind, Integer> seen = new TreeMap<>();
      for (int i = 0; i < 2 * CLIENTS; i++) {
        Event event = events.read(PATIENCE).orElseThrow();
        if (seen.merge(event.kind(), 1, Integer::sum) == CLIENTS) {
          clients.get(0).destroyForcibly();
        }
      }
      Children.check(
          seen.equals(
              Map.of(
                  Event.Kind.CONNECTED,
                  CLIENTS,
                  Event.Kind.LEFT,
                  CLIENTS - 1,
                  Event.Kind.FAILED,
                  1)),
          "one client failed, in " + seen);
      for (Process client : clients.subList(1, CLIENTS)) {
        Children.check(client.waitFor() == 0, "a client got its blocks");
      }
      System.out.println("One client was killed, and the others got every block.");
    } finally {
      clients.forEach(Process::destroyForcibly);
    }
  }

  /**
   * A request is the keys of some blocks. The answer is the file's remote key, and their offsets.
   */
  private static byte[] locate(byte[] request, RemoteKey key, long[] offsets) {
    ByteBuffer keys = ByteBuffer.wrap(request);
    ByteBuffer answer =
        ByteBuffer.allocate(RemoteKey.BYTES + 2 * keys.remaining()).put(key.toBytes());
    while (keys.hasRemaining()) {
      answer.putLong(offsets[keys.getInt()]);
    }
    return answer.array();
  }

  private static void fetch(String address, long batches) throws InterruptedException {
    try (AsyncEndpoint client = AsyncEndpoint.open()) {
      Peer server = client.peer(address);
      MemoryRegion blocks = client.domain().allocate((long) BATCH * BLOCK_BYTES);
      Random random = new Random(ProcessHandle.current().pid());
      for (long batch = 0; batch < batches; batch++) {
        int[] keys = random.ints(BATCH, 0, BLOCKS).toArray();
        ByteBuffer request = ByteBuffer.allocate(BATCH * Integer.BYTES);
        request.asIntBuffer().put(keys);

        ByteBuffer answer =
            ByteBuffer.wrap(client.call(server, "locate", request.array(), PATIENCE).await());
        byte[] key = new byte[RemoteKey.BYTES];
        answer.get(key);
        Pieces pieces = new Pieces();
        for (int i = 0; i < BATCH; i++) {
          pieces.add(blocks, (long) i * BLOCK_BYTES, BLOCK_BYTES, answer.getLong());
        }
        client.read(server, pieces, RemoteKey.fromBytes(key)).await();

        byte[] block = new byte[BLOCK_BYTES];
        for (int i = 0; i < BATCH; i++) {
          blocks.get((long) i * BLOCK_BYTES, block);
          Children.check(Arrays.equals(block, content(keys[i])), "block " + keys[i] + " is intact");
        }
      }
    }
  }
}
