package org.jfabric.engine.offheap;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Ordinary direct buffers, freed by {@code Unsafe.invokeCleaner}, for Java 17. An access after that
 * crashes the JVM.
 */
final class Cleaners implements Supply {
  private final Object unsafe;
  private final Method invokeCleaner;

  Cleaners() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = instance.get(null);
    invokeCleaner = type.getMethod("invokeCleaner", ByteBuffer.class);
  }

  @Override
  public Memory allocate(int bytes) {
    ByteBuffer whole = ByteBuffer.allocateDirect(bytes + ALIGNMENT);
    return memory(whole.slice(ALIGNMENT - whole.alignmentOffset(0, ALIGNMENT), bytes), whole);
  }

  @Override
  public Memory map(FileChannel file, FileChannel.MapMode mode, long position, int bytes)
      throws IOException {
    ByteBuffer whole = file.map(mode, position, bytes);
    return memory(whole, whole);
  }

  private Memory memory(ByteBuffer part, ByteBuffer whole) {
    return new Memory(part, () -> Reflection.call(invokeCleaner, unsafe, whole));
  }
}
