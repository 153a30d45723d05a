package org.jfabric.engine.memory;

import java.nio.ByteBuffer;

/** Where the bytes of a send or a write come from. Called under the lock. */
public interface ByteSource {
  /** Returns false if a mapped file could not supply the bytes. */
  boolean copyTo(long offset, ByteBuffer to, int at, int length);

  boolean copyTo(long offset, byte[] to, int at, int length);
}
