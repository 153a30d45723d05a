package org.jfabric.engine.offheap;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;

/** The JVM's own counts of all direct buffers and file mappings in the process. */
final class BufferPools {
  static final BufferPoolMXBean DIRECT = named("direct");
  static final BufferPoolMXBean MAPPED = named("mapped");

  private BufferPools() {}

  private static BufferPoolMXBean named(String name) {
    for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      if (pool.getName().equals(name)) {
        return pool;
      }
    }
    throw new LinkageError("This JVM does not count its " + name + " buffers.");
  }
}
