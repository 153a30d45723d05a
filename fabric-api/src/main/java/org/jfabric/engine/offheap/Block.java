package org.jfabric.engine.offheap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A direct buffer or a file mapping that is counted against the process's limits, and that its
 * owner must free. Any thread may call it.
 */
public final class Block {
  /**
   * Whether an access to a freed block throws. Otherwise it crashes the JVM, and the owner has to
   * know that none can come. Java 21's arenas are a preview, which reflection may use with no flag.
   */
  public static final boolean IS_GUARDED = Runtime.version().feature() >= 21;

  /** From this size on, the C library gives an allocation a mapping of its own. */
  private static final int OWN_MAPPING_BYTES = 128 * 1024;

  private static final Supply SUPPLY = supply();

  /** The JVM counts all of this memory as direct buffers, until Java 22 stops counting arenas. */
  private static final DirectBudget BUDGET = new DirectBudget(Runtime.version().feature() < 22);

  private final Supply.Memory memory;
  private final long chargedBytes;
  private final AtomicBoolean isFreed = new AtomicBoolean();

  private Block(Supply.Memory memory, long chargedBytes) {
    this.memory = memory;
    this.chargedBytes = chargedBytes;
  }

  private static Supply supply() {
    try {
      return IS_GUARDED ? new Arenas() : new Cleaners();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(
          "This JVM cannot free direct memory. Include the module jdk.unsupported in it.", e);
    }
  }

  /** Returns zeroed memory, aligned to 64 bytes. Without room it fails at once. */
  static Block allocate(int bytes) throws Shortage {
    if (bytes >= OWN_MAPPING_BYTES) {
      MappingBudget.checkRoomForMemory();
    }
    long charge = (long) bytes + Supply.ALIGNMENT;
    BUDGET.charge(charge);
    try {
      return new Block(SUPPLY.allocate(bytes), charge);
    } catch (OutOfMemoryError e) {
      BUDGET.refund(charge);
      throw new Shortage(
          "there is no memory for "
              + bytes
              + " bytes outside the heap ("
              + e.getMessage()
              + "). Close regions, give the process more memory, or raise"
              + " -XX:MaxDirectMemorySize");
    }
  }

  static DirectBudget budget() {
    return BUDGET;
  }

  /** Maps part of a file, unless the process is near the kernel's limit on mappings. */
  public static Block map(FileChannel file, FileChannel.MapMode mode, long position, int bytes)
      throws IOException {
    MappingBudget.checkRoomForFile();
    return new Block(SUPPLY.map(file, mode, position, bytes), 0);
  }

  public ByteBuffer buffer() {
    return memory.buffer();
  }

  /** Frees or unmaps it. Further calls do nothing. */
  public void free() {
    if (!isFreed.getAndSet(true)) {
      memory.free().run();
      if (chargedBytes > 0) {
        BUDGET.refund(chargedBytes);
      }
    }
  }
}
