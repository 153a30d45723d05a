package org.jfabric.engine.link;

import java.nio.ByteBuffer;
import org.jfabric.api.Endpoint;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.memory.ByteSource;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.BundleFrame;
import org.jfabric.engine.wire.EagerFrame;
import org.jfabric.engine.wire.Frame;

/**
 * Short messages that are gathered into one frame. They share one call of the provider, and over
 * shared memory one wait for the other core's cache.
 */
public final class Bundle {
  private final byte[] body = new byte[BundleFrame.CAPACITY];
  private int size;
  private int count;
  private int payloadBytes;

  /** 0 while closed, so that one comparison decides whether a message can be added. */
  private int limit;

  public static boolean suits(long length, int flags) {
    return length <= Endpoint.MAX_INJECT_BYTES && !Frame.has(flags, Frame.CONFIRM);
  }

  public void open() {
    limit = BundleFrame.CAPACITY;
  }

  /** Takes no more, until it has been checked again that nothing would be overtaken. */
  public void close() {
    limit = 0;
  }

  /** Appends a message, if it is open, has room and can read it. */
  public boolean tryAdd(ByteSource from, long offset, long length, int flags, long tag, long data) {
    int at = size;
    int payloadAt = at + EagerFrame.fieldBytes(flags);
    if (!suits(length, flags) || payloadAt + (int) length > limit) {
      return false;
    }
    if (!from.copyTo(offset, body, payloadAt, (int) length)) {
      return false;
    }
    BundleFrame.write(body, at, (int) length, flags, tag, data);
    size = payloadAt + BundleFrame.padded((int) length);
    count++;
    payloadBytes += (int) length;
    return true;
  }

  int size() {
    return size;
  }

  /** Empties it into a frame, and counts its messages as sent. */
  void moveTo(ByteBuffer frame, SendCredits credits, Tally tally) {
    credits.spendMessages(count);
    tally.sent(count, payloadBytes);
    frame.put(frame.position() + Frame.HEADER_BYTES, body, 0, size);
    size = 0;
    count = 0;
    payloadBytes = 0;
  }
}
