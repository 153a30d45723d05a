package org.jfabric.engine.offheap;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the process's direct memory, and takes back that of regions. It is one for all domains,
 * so that none is refused what another merely keeps. Any thread may call it.
 *
 * <p>Regions are released under a domain's lock, so taking a block back only notes it. The slow
 * part is left to {@link #settle}.
 */
public final class Allocator {
  private static final long KEPT_BYTES = 64 << 20;
  private static final int KEPT_BLOCKS = 4096;

  /** A roll call stops all threads for a moment, so it waits for this much. */
  private static final long DOUBTFUL_BYTES = 32 << 20;

  private static final int DOUBTFUL_BLOCKS = 4096;
  private static final byte[] ZEROS = new byte[16 * 1024];

  /** For reuse, by size, the size that was kept first coming first. Under the class's monitor. */
  private static final Map<Integer, Deque<Block>> KEPT = new LinkedHashMap<>();

  private static long keptBytes;
  private static int keptBlocks;

  /** Those that an accessor may still touch. Under the class's monitor. */
  private static final List<Block> DOUBTFUL = new ArrayList<>();

  private static long doubtfulBytes;

  /** Those that the next settling frees. */
  private static final Queue<Block> DUE = new ConcurrentLinkedQueue<>();

  private static final Object SETTLING = new Object();
  private static final Object CALLING_THE_ROLL = new Object();

  private Allocator() {}

  /** Loads the JDK's counters, which takes descriptors. At a link's set-up, none may be free. */
  public static void prepare() {
    var unused = Block.budget().hasRoom(0);
  }

  /** Returns zeroed memory, aligned to 64 bytes. */
  public static Block allocate(int bytes) throws Shortage {
    Block block = takeKept(bytes);
    if (block == null) {
      makeRoom((long) bytes + Supply.ALIGNMENT);
      return Block.allocate(bytes);
    }
    zero(block.buffer(), 0, bytes);
    return block;
  }

  /** Throws unless this much fits, once all that nobody uses has been freed. */
  public static void makeRoom(long bytes) throws Shortage {
    DirectBudget budget = Block.budget();
    if (!budget.hasRoom(bytes)) {
      freeAllUnused();
      budget.collectOthersIfInTheWay(bytes);
      budget.checkRoom(bytes);
    }
  }

  public static void zero(ByteBuffer buffer, int at, int length) {
    for (int done = 0; done < length; done += ZEROS.length) {
      buffer.put(at + done, ZEROS, 0, Math.min(ZEROS.length, length - done));
    }
  }

  /** Takes back allocated memory that no thread can touch any more, for reuse. */
  public static synchronized void recycle(Block block) {
    int bytes = block.buffer().capacity();
    if (bytes > KEPT_BYTES) {
      DUE.add(block);
      return;
    }
    while (keptBytes + bytes > KEPT_BYTES || keptBlocks == KEPT_BLOCKS) {
      giveUpOldest();
    }
    KEPT.computeIfAbsent(bytes, size -> new ArrayDeque<>(1)).push(block);
    keptBytes += bytes;
    keptBlocks++;
  }

  /** Takes back a block that no thread can touch any more, to be freed. */
  public static void discard(Block block) {
    DUE.add(block);
  }

  /** Takes back a block on which a region's accessor may have begun before the close. */
  public static synchronized void discardAfterAccessors(Block block) {
    if (Block.IS_GUARDED) {
      DUE.add(block);
    } else {
      DOUBTFUL.add(block);
      doubtfulBytes += block.buffer().capacity();
    }
  }

  /** Returns whether {@link #settle} has work. */
  public static boolean isUnsettled() {
    return !DUE.isEmpty() || hasManyDoubtful();
  }

  /** Frees what is due. When it returns, all that was discarded before has been freed. */
  public static void settle() {
    if (hasManyDoubtful()) {
      freeDoubtful();
    }
    synchronized (SETTLING) {
      for (Block block = DUE.poll(); block != null; block = DUE.poll()) {
        block.free();
      }
    }
  }

  /** Frees all that has been taken back. */
  public static void freeAllUnused() {
    synchronized (Allocator.class) {
      while (keptBlocks > 0) {
        giveUpOldest();
      }
    }
    freeDoubtful();
    settle();
  }

  private static synchronized boolean hasManyDoubtful() {
    return doubtfulBytes > DOUBTFUL_BYTES || DOUBTFUL.size() > DOUBTFUL_BLOCKS;
  }

  private static void freeDoubtful() {
    synchronized (CALLING_THE_ROLL) {
      int count = countDoubtful();
      if (count > 0 && RollCall.take()) {
        clearOldestDoubtful(count);
      }
    }
  }

  private static synchronized int countDoubtful() {
    return DOUBTFUL.size();
  }

  private static synchronized void clearOldestDoubtful(int count) {
    List<Block> cleared = DOUBTFUL.subList(0, count);
    for (Block block : cleared) {
      doubtfulBytes -= block.buffer().capacity();
      DUE.add(block);
    }
    cleared.clear();
  }

  private static void giveUpOldest() {
    DUE.add(takeKept(KEPT.keySet().iterator().next()));
  }

  private static synchronized @Nullable Block takeKept(int bytes) {
    Deque<Block> blocks = KEPT.get(bytes);
    if (blocks == null) {
      return null;
    }
    if (blocks.size() == 1) {
      KEPT.remove(bytes);
    }
    keptBytes -= bytes;
    keptBlocks--;
    return blocks.pop();
  }
}
