package org.jfabric.engine.offheap;

import static org.jfabric.engine.offheap.Reflection.call;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.locks.LockSupport;

/**
 * Memory from a shared arena each, on Java 21 and later. An access after the arena's close throws,
 * on any thread. The library is compiled for Java 17, so it calls them by reflection.
 */
final class Arenas implements Supply {
  private static final long LONGEST_ACCESS_NANOS = 60_000_000_000L;
  private static final long TRY_AGAIN_NANOS = 100_000;

  private final Method ofShared;
  private final Method allocate;
  private final Method map;
  private final Method asByteBuffer;
  private final Method close;

  Arenas() throws ReflectiveOperationException {
    Class<?> arena = Class.forName("java.lang.foreign.Arena");
    ofShared = arena.getMethod("ofShared");
    allocate = arena.getMethod("allocate", long.class, long.class);
    map =
        FileChannel.class.getMethod(
            "map", FileChannel.MapMode.class, long.class, long.class, arena);
    asByteBuffer = Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer");
    close = arena.getMethod("close");
  }

  @Override
  public Memory allocate(int bytes) {
    Object arena = call(ofShared, null);
    return memory(arena, call(allocate, arena, (long) bytes, (long) ALIGNMENT));
  }

  @Override
  public Memory map(FileChannel file, FileChannel.MapMode mode, long position, int bytes)
      throws IOException {
    Object arena = call(ofShared, null);
    try {
      return memory(arena, call(map, file, mode, position, (long) bytes, arena));
    } catch (IllegalStateException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw e;
    }
  }

  private Memory memory(Object arena, Object segment) {
    return new Memory((ByteBuffer) call(asByteBuffer, segment), () -> close(arena));
  }

  /** Java 21 refuses while an accessor that began before its region's close is still copying. */
  private void close(Object arena) {
    long start = System.nanoTime();
    while (true) {
      try {
        call(close, arena);
        return;
      } catch (IllegalStateException inUse) {
        if (System.nanoTime() - start > LONGEST_ACCESS_NANOS) {
          throw inUse;
        }
        LockSupport.parkNanos(this, TRY_AGAIN_NANOS);
      }
    }
  }
}
