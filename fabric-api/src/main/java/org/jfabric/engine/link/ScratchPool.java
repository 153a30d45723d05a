package org.jfabric.engine.link;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jfabric.engine.log.Log;
import org.jfabric.engine.memory.Chunk;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.offheap.Block;
import org.jfabric.engine.offheap.Shortage;
import org.jfabric.engine.progress.Mailbox;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.ServiceThread;
import org.jspecify.annotations.Nullable;

/**
 * A domain's own memory for bulk payloads that cannot be in the caller's. It is cut from slabs, and
 * an empty one is kept in stock from outside the lock, since allocating can take long. All are
 * freed when the domain's last transport has closed.
 */
public final class ScratchPool {
  private static final int MOST_EMPTY_SLABS = 16;
  private static final long RETRY_NANOS = 1_000_000_000L;
  private static final int ALIGNMENT = 64;

  /** Ranges are cut off one after another, and it starts over when all have come back. */
  static final class Slab {
    private final Block block;
    private final Chunk memory;
    private int used;
    private int users;

    Slab(Block block) {
      this.block = block;
      memory = new Chunk(block.buffer(), 0, false);
    }

    private void free() {
      memory.release();
      block.free();
    }

    Chunk memory() {
      return memory;
    }

    boolean hasRoom(int length) {
      return length <= BulkPath.MAX_BYTES - used;
    }
  }

  interface Memory {
    Block get() throws Shortage;
  }

  private final Mailbox mailbox;
  private final Memory memory;
  private final List<Slab> slabs = new ArrayList<>();
  private int emptySlabs;
  private int transports;
  private @Nullable Thread allocator;

  /** Set while direct memory has run out. Links then go on with the slabs that there are. */
  private boolean isShort;

  private long shortSince;

  public ScratchPool(Mailbox mailbox) {
    this(mailbox, () -> Allocator.allocate(BulkPath.MAX_BYTES));
  }

  ScratchPool(Mailbox mailbox, Memory memory) {
    this.mailbox = mailbox;
    this.memory = memory;
  }

  /** Returns whether a link can take in a payload now. If not, it can in a moment. */
  boolean isReady() {
    if (emptySlabs > 0) {
      return true;
    }
    order();
    return isShort;
  }

  boolean isShort() {
    return isShort;
  }

  void addUser() {
    transports++;
  }

  /** Notes transports that have closed, with their links. */
  void removeUsers(int count) {
    transports -= count;
    if (transports == 0) {
      slabs.forEach(Slab::free);
      slabs.clear();
      emptySlabs = 0;
    }
  }

  /** Makes the first slab, ahead of a link that may need it. Called without the lock. */
  public void prepare() {
    if (mailbox.get(() -> slabs.isEmpty() && !isShort)) {
      restock();
    }
  }

  /** Returns the slabs, the oldest first, which is the one that transports register ahead. */
  List<Slab> slabs() {
    return slabs;
  }

  /**
   * Adds a slab here and now if none is empty, for a payload that could not be held off: from a
   * link that is being drained, or that its transport polls. Returns whether it did.
   */
  boolean addInEmergency() {
    if (emptySlabs > 0 || isShort) {
      return false;
    }
    try {
      add(new Slab(memory.get()));
      return true;
    } catch (Shortage e) {
      noteShortage();
      return false;
    }
  }

  /** Returns where a range of this length starts in a slab that has room. */
  int cut(Slab slab, int length) {
    int start = slab.used;
    slab.used += (length + ALIGNMENT - 1) & -ALIGNMENT;
    if (slab.users++ == 0) {
      emptySlabs--;
    }
    return start;
  }

  void giveBack(Slab slab) {
    if (--slab.users > 0) {
      return;
    }
    slab.used = 0;
    if (emptySlabs < MOST_EMPTY_SLABS || slab == slabs.get(0)) {
      emptySlabs++;
    } else {
      slabs.remove(slab);
      slab.free();
    }
  }

  /** Has a slab allocated, unless one is empty or on its way. The control thread may be busy. */
  void order() {
    if (allocator != null && !allocator.isAlive()) {
      noteShortage(); // With the heap full too, it could not even say so.
    }
    if (allocator != null
        || emptySlabs > 0
        || (isShort && System.nanoTime() - shortSince < RETRY_NANOS)) {
      return;
    }
    try {
      AtomicBoolean isDue = new AtomicBoolean(true); // One attempt, since links wait for it.
      allocator =
          ServiceThread.start(
              "jfabric-scratch",
              () -> {
                if (isDue.getAndSet(false)) {
                  restock();
                }
                return false;
              },
              cause -> Log.write(Level.ERROR, "Scratch memory could not be allocated.", cause));
    } catch (OutOfMemoryError noThread) {
      noteShortage();
    }
  }

  private void restock() {
    try {
      Slab slab = new Slab(memory.get());
      mailbox.run(() -> add(slab));
    } catch (Shortage | OutOfMemoryError e) {
      mailbox.run(this::noteShortage);
    }
  }

  private void noteShortage() {
    isShort = true;
    shortSince = System.nanoTime();
    allocator = null;
  }

  private void add(Slab slab) {
    isShort = false;
    allocator = null;
    if (transports == 0) {
      slab.free();
    } else {
      slabs.add(slab);
      emptySlabs++;
    }
  }
}
