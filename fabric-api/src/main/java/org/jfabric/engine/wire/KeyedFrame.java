package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.format.KeyFields;

/**
 * The fields that reads, writes, atomics and leases share.
 *
 * <pre>
 * 16             24             32             40       48
 * | key's domain | key's handle | key's secret | offset |
 * </pre>
 */
public final class KeyedFrame {
  static final int END = 48;

  private static final int DOMAIN = 16;
  private static final int HANDLE = 24;
  private static final int SECRET = 32;
  private static final int OFFSET = 40;

  private KeyedFrame() {}

  static void put(ByteBuffer frame, int at, KeyFields key, long offset) {
    Bytes.putLong(frame, at + DOMAIN, key.domain());
    Bytes.putLong(frame, at + HANDLE, key.handle());
    Bytes.putLong(frame, at + SECRET, key.secret());
    Bytes.putLong(frame, at + OFFSET, offset);
  }

  public static long keyDomain(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + DOMAIN);
  }

  public static long keyHandle(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + HANDLE);
  }

  public static long keySecret(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + SECRET);
  }

  public static long offset(ByteBuffer frame, int at) {
    return Bytes.getLong(frame, at + OFFSET);
  }
}
