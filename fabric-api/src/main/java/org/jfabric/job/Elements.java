package org.jfabric.job;

import org.jfabric.api.MemoryRegion;

/** What collectives do with one type of array. */
record Elements<A>(long bytes, Copy<A> writer, Copy<A> reader) {
  static final Elements<byte[]> BYTES =
      new Elements<>(Byte.BYTES, MemoryRegion::put, MemoryRegion::get);
  static final Elements<long[]> LONGS =
      new Elements<>(Long.BYTES, MemoryRegion::put, MemoryRegion::get);
  static final Elements<double[]> DOUBLES =
      new Elements<>(Double.BYTES, MemoryRegion::put, MemoryRegion::get);

  interface Copy<A> {
    void between(MemoryRegion region, long offset, A array, int index, int count);
  }

  void put(MemoryRegion region, long offset, A array, int index, int count) {
    writer.between(region, offset, array, index, count);
  }

  void get(MemoryRegion region, long offset, A array, int index, int count) {
    reader.between(region, offset, array, index, count);
  }
}
