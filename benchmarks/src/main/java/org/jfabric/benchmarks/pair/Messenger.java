package org.jfabric.benchmarks.pair;

import java.nio.ByteBuffer;

/** One library's side of a pair. Offsets are into the memory of {@link #use}. */
interface Messenger extends AutoCloseable {
  void use(ByteBuffer memory);

  void send(int offset, int size);

  void receive(int offset, int size);

  /** Waits for all that has been posted. */
  void drain();

  @Override
  default void close() {}
}
