package org.jfabric.engine.endpoint;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.wire.Frame;
import org.jfabric.spi.Link;

/**
 * Short messages that are gathered into one {@link Frame#BUNDLE}. They share one call of the
 * provider, and over shared memory one wait for the other core's cache.
 */
final class Bundle {

  static final int CAPACITY = Link.MIN_FRAME_BYTES - Frame.HEADER_BYTES;

  static final int MOST_MESSAGES = CAPACITY / Frame.MESSAGE_BYTES;

  final byte[] bytes = new byte[CAPACITY];
  private int size;
  private int count;
  private int payloadBytes;

  /** 0 while closed, so that one comparison decides whether a message can be added. */
  private int limit;

  static int padded(int length) {
    return (length + 7) & -8;
  }

  /** Returns the length of a bundled message's payload, from its first word. */
  static int payloadBytes(long header) {
    return (int) Frame.credit(header) & 0xffff;
  }

  void open() {
    limit = CAPACITY;
  }

  /** Takes no more, until the session has checked again that nothing would be overtaken. */
  void close() {
    limit = 0;
  }

  boolean isEmpty() {
    return size == 0;
  }

  int size() {
    return size;
  }

  boolean fits(int payloadBytes, int flags) {
    return size + Frame.headerBytes(Frame.MESSAGE_BYTES, flags) + payloadBytes <= limit;
  }

  int nextPayloadAt(int flags) {
    return size + Frame.headerBytes(Frame.MESSAGE_BYTES, flags);
  }

  /** Appends a message that fits, whose payload is in its place. */
  void add(int payloadBytes, int flags, long tag, long data) {
    int at = size;
    Bytes.putLong(bytes, at, Frame.header(Frame.MESSAGE, flags, payloadBytes));
    Bytes.putLong(bytes, at + Frame.TAG, tag);
    if (Frame.has(flags, Frame.FLAG_EXTRA)) {
      Bytes.putLong(bytes, at + Frame.DATA, data);
    }
    size = nextPayloadAt(flags) + padded(payloadBytes);
    count++;
    this.payloadBytes += payloadBytes;
  }

  int count() {
    return count;
  }

  int totalPayloadBytes() {
    return payloadBytes;
  }

  void moveTo(ByteBuffer frame, int at) {
    frame.put(at, bytes, 0, size);

    size = 0;
    count = 0;
    payloadBytes = 0;
  }
}
