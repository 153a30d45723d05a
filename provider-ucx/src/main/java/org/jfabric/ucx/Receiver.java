package org.jfabric.ucx;

import static com.google.common.base.Preconditions.checkState;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import org.jfabric.natives.FrameBatch;
import org.jfabric.spi.LinkContext;

/**
 * A link's way in. Messages match in the order sent, and one receive is posted at a time: for a
 * batch of frames, or for the payload behind its last frame. An empty message is the end.
 */
final class Receiver {
  private final LinkContext context;
  private final long worker;
  private final FrameBatch batch;
  private final long batchHandle;
  private final Request request;

  /** The length of the payload that is due, or 0. */
  private int payloadLength;

  Receiver(LinkContext context, long worker, FrameBatch batch, long batchHandle, Request request) {
    this.context = context;
    this.worker = worker;
    this.batch = batch;
    this.batchHandle = batchHandle;
    this.request = request;
  }

  boolean isPosted() {
    return request.isActive();
  }

  void post() throws IOException {
    request.receive(worker, batch.address(), batch.buffer().capacity(), batchHandle);
  }

  void receive(UcxContext.Memory memory, int offset, int length) throws IOException {
    checkState(!isPosted(), "A payload is due already.");
    request.receive(worker, memory.address() + offset, length, memory.handle());
    payloadLength = length;
  }

  /** Hands over the posted receive's message, and returns false if it has not come. */
  boolean take() throws IOException {
    int length = request.received();
    if (length < 0) {
      return false;
    }
    if (length == 0) {
      throw new EOFException("it closed the link");
    }
    if (payloadLength == 0) {
      batch.deliver(length, context);
    } else if (length == payloadLength) {
      payloadLength = 0;
      context.onBulkReceived();
    } else {
      throw new ProtocolException(
          "it sent a payload of " + length + " bytes for one of " + payloadLength);
    }
    return true;
  }

  void cancel() {
    request.cancel(worker);
  }
}
