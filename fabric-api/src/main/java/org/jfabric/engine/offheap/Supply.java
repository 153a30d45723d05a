package org.jfabric.engine.offheap;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** One JDK's way to get buffers that can be freed without a collection. Any thread may call it. */
interface Supply {
  int ALIGNMENT = 64;

  /** A buffer, and what frees it. */
  record Memory(ByteBuffer buffer, Runnable free) {}

  /** Returns zeroed, aligned memory. */
  Memory allocate(int bytes);

  Memory map(FileChannel file, FileChannel.MapMode mode, long position, int bytes)
      throws IOException;
}
