package org.jfabric.engine.memory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jfabric.api.FabricException;
import org.jspecify.annotations.Nullable;

/**
 * Direct memory for allocated regions. Only the collector frees a buffer, and it runs too rarely to
 * keep up with regions that come and go; so released buffers are kept for reuse, up to a limit. Any
 * thread may call it.
 */
final class Allocator {
  private static final int ALIGNMENT = 64;
  private static final long KEPT_BYTES = 64 << 20;
  private static final int KEPT_BUFFERS = 4096;
  private static final byte[] ZEROS = new byte[16 * 1024];

  /** By size, the size that was kept first coming first. */
  private final Map<Integer, Deque<ByteBuffer>> kept = new LinkedHashMap<>();

  private long keptBytes;
  private int keptBuffers;

  List<ByteBuffer> allocate(long size) {
    // Finding out part by part would first fill all the memory that the JVM may have.
    if (size > Chunk.MAX_BYTES && size > limit()) {
      throw new FabricException(shortage(size));
    }
    List<ByteBuffer> buffers = new ArrayList<>();
    try {
      long left = size;
      do {
        int part = (int) Math.min(left, Chunk.MAX_BYTES);
        buffers.add(zeroed(part));
        left -= part;
      } while (left > 0);
    } catch (OutOfMemoryError e) {
      throw new FabricException(shortage(size), e);
    }
    return buffers;
  }

  private static String shortage(long size) {
    return "There is not enough direct memory for a region of "
        + size
        + " bytes. Close other regions, or raise -XX:MaxDirectMemorySize.";
  }

  private static long limit() {
    long flag =
        Long.parseLong(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
    return flag == 0 ? Runtime.getRuntime().maxMemory() : flag;
  }

  private ByteBuffer zeroed(int size) {
    ByteBuffer buffer = take(size);
    if (buffer == null) {
      return fresh(size);
    }
    for (int at = 0; at < size; at += ZEROS.length) {
      buffer.put(at, ZEROS, 0, Math.min(ZEROS.length, size - at));
    }
    return buffer;
  }

  private ByteBuffer fresh(int size) {
    ByteBuffer whole;
    try {
      whole = ByteBuffer.allocateDirect(size + ALIGNMENT);
    } catch (OutOfMemoryError e) {
      if (!clear()) {
        throw e;
      }
      return fresh(size);
    }
    return whole.slice(ALIGNMENT - whole.alignmentOffset(0, ALIGNMENT), size);
  }

  private synchronized @Nullable ByteBuffer take(int size) {
    Deque<ByteBuffer> buffers = kept.get(size);
    if (buffers == null) {
      return null;
    }
    if (buffers.size() == 1) {
      kept.remove(size);
    }
    keptBytes -= size;
    keptBuffers--;
    return buffers.pop();
  }

  synchronized void keep(ByteBuffer buffer) {
    if (buffer.capacity() > KEPT_BYTES) {
      return;
    }
    while (keptBytes + buffer.capacity() > KEPT_BYTES || keptBuffers == KEPT_BUFFERS) {
      take(kept.keySet().iterator().next());
    }
    kept.computeIfAbsent(buffer.capacity(), size -> new ArrayDeque<>(1)).push(buffer);
    keptBytes += buffer.capacity();
    keptBuffers++;
  }

  /** Drops what is kept, and returns whether there was anything. */
  @CanIgnoreReturnValue
  synchronized boolean clear() {
    boolean any = keptBuffers > 0;
    kept.clear();
    keptBytes = 0;
    keptBuffers = 0;
    return any;
  }
}
