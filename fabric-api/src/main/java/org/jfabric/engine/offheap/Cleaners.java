package org.jfabric.engine.offheap;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Ordinary direct buffers, freed by {@code Unsafe.invokeCleaner}, for Java 17. An access after that
 * crashes the JVM.
 *
 * <p>The JDK's first free and first unmap take heap, and it ends the JVM if a cleaner fails. So
 * each is done once ahead, and not at some later time when the heap may be full.
 */
final class Cleaners implements Supply {
  private final Object unsafe;
  private final Method invokeCleaner;
  private volatile boolean hasUnmapped;

  Cleaners() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = instance.get(null);
    invokeCleaner = type.getMethod("invokeCleaner", ByteBuffer.class);
    allocate(1).free().run();
  }

  @Override
  public Memory allocate(int bytes) {
    ByteBuffer whole = ByteBuffer.allocateDirect(bytes + ALIGNMENT);
    return memory(whole.slice(ALIGNMENT - whole.alignmentOffset(0, ALIGNMENT), bytes), whole);
  }

  @Override
  public Memory map(FileChannel file, FileChannel.MapMode mode, long position, int bytes)
      throws IOException {
    if (!hasUnmapped && bytes > 0) {
      ByteBuffer trial = file.map(mode, position, 1);
      memory(trial, trial).free().run();
      hasUnmapped = true;
    }
    ByteBuffer whole = file.map(mode, position, bytes);
    return memory(whole, whole);
  }

  private Memory memory(ByteBuffer part, ByteBuffer whole) {
    return new Memory(part, () -> Reflection.call(invokeCleaner, unsafe, whole));
  }
}
