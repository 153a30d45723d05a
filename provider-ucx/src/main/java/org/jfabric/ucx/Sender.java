package org.jfabric.ucx;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.natives.FrameBatch;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/**
 * A link's way out. UCX would queue without bound, so it is given one batch of frames and one
 * payload at a time. Frames gather in a second batch meanwhile, and then the link is full.
 */
final class Sender {
  private final LinkContext context;
  private final Request batchRequest;
  private final Request payloadRequest;
  private final long batchesHandle;
  private FrameBatch filling;
  private FrameBatch other;
  private long endpoint;

  /** Set from a payload's commit until it is sent; frames behind it would pile up at the peer. */
  private UcxContext.@Nullable Memory payload;

  private int payloadOffset;
  private int payloadLength;
  private boolean payloadPosted;

  Sender(
      LinkContext context,
      FrameBatch first,
      FrameBatch second,
      long batchesHandle,
      Request batchRequest,
      Request payloadRequest) {
    this.context = context;
    this.filling = first;
    this.other = second;
    this.batchesHandle = batchesHandle;
    this.batchRequest = batchRequest;
    this.payloadRequest = payloadRequest;
  }

  void connect(long nativeEndpoint) {
    endpoint = nativeEndpoint;
  }

  @Nullable ByteBuffer claim(int length) throws IOException {
    return payload == null && (filling.fits(length) || sendBatch()) ? filling.claim(length) : null;
  }

  void commit() {
    filling.commit();
  }

  void commit(UcxContext.Memory memory, int offset, int length) {
    filling.commit();
    payload = memory;
    payloadOffset = offset;
    payloadLength = length;
  }

  /** Returns whether UCX has anything of ours. */
  boolean isWaiting() {
    return batchRequest.isActive() || payloadRequest.isActive();
  }

  boolean flush() throws IOException {
    if (!filling.isEmpty() && !sendBatch()) {
      return false;
    }
    return (payload == null || sendPayload(payload)) && batchRequest.isSent();
  }

  /** Tells the other end, if that needs no wait: over shared memory it would never notice. */
  void sayClosed() throws IOException {
    if (!isWaiting()) {
      batchRequest.send(endpoint, other.address(), 0, 0);
    }
  }

  private boolean sendBatch() throws IOException {
    if (!batchRequest.isSent()) {
      return false;
    }
    FrameBatch leaving = filling;
    batchRequest.send(endpoint, leaving.address(), leaving.size(), batchesHandle);
    leaving.clear();
    if (batchRequest.isActive()) {
      filling = other;
      other = leaving;
    }
    return true;
  }

  private boolean sendPayload(UcxContext.Memory memory) throws IOException {
    if (!payloadPosted) {
      payloadRequest.send(
          endpoint, memory.address() + payloadOffset, payloadLength, memory.handle());
      payloadPosted = true;
    }
    if (!payloadRequest.isSent()) {
      return false;
    }
    payload = null;
    payloadPosted = false;
    context.onBulkSent();
    return true;
  }
}
