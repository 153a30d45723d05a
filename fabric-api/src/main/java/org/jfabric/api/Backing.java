package org.jfabric.api;

/** What the caller knows about the memory behind buffers that it wraps. */
public enum Backing {
  /** Perhaps a mapped file. Atomics are refused: on a truncated file they would kill the JVM. */
  UNKNOWN,
  /** Plain memory, such as that of {@code ByteBuffer.allocateDirect}. Atomics are allowed. */
  NOT_A_FILE
}
