package org.jfabric.cli;

import org.jfabric.api.Access;
import org.jfabric.api.Domain;
import org.jfabric.api.MemoryRegion;

/** One side's two reused buffers. */
final class Buffers implements AutoCloseable {
  private final Domain domain;
  private MemoryRegion out;
  private MemoryRegion in;

  Buffers(Domain domain) {
    this.domain = domain;
    out = domain.allocate(Long.BYTES);
    in = domain.allocate(Long.BYTES, Access.values());
  }

  /** Makes both at least this long. */
  void fit(long size) {
    if (size > out.size()) {
      close();
      out = domain.allocate(size);
      in = domain.allocate(size, Access.values());
    }
  }

  MemoryRegion out() {
    return out;
  }

  MemoryRegion in() {
    return in;
  }

  @Override
  public void close() {
    out.close();
    in.close();
  }
}
