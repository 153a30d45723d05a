package org.jfabric.engine.endpoint;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A peer's reads that are being answered, in the order asked. They pin nothing: each piece looks
 * again whether its region is open, so a stalled reader cannot keep memory from its owner.
 */
final class ReadReplies {
  private static final class Reply {
    int handle;
    Status status = Status.OK;
    @Nullable Region region;
    long offset;
    long left;
  }

  private final Payloads payloads;
  private final Acks acks;
  private final ReceiveCredits credits;
  private final Deque<Reply> due = new ArrayDeque<>(1);
  private final Deque<Reply> spare = new ArrayDeque<>(1);

  ReadReplies(Payloads payloads, Acks acks, ReceiveCredits credits) {
    this.payloads = payloads;
    this.acks = acks;
    this.credits = credits;
  }

  /** The region is null unless the status is OK. */
  void add(int handle, Status status, @Nullable Region region, long offset, long length) {
    Reply reply = spare.isEmpty() ? new Reply() : spare.pop();
    reply.handle = handle;
    reply.status = status;
    reply.region = region;
    reply.offset = offset;
    reply.left = length;
    due.add(reply);
  }

  /** Sends one piece of the oldest reply, and returns whether there was one to send. */
  boolean sendPiece() {
    Reply reply = due.peek();
    if (reply == null) {
      return false;
    }
    Region region = reply.region;
    if (region == null || region.isClosed()) {
      if (!acks.write(
          reply.handle, Refusals.code(region == null ? reply.status : Status.STALE_KEY), 0)) {
        return false;
      }
      reply.left = 0;
    } else {
      int length = payloads.plan(region, reply.offset, reply.left);
      ByteBuffer frame =
          payloads.begin(
              Frame.PIECE,
              length == reply.left ? Frame.FLAG_LAST : 0,
              reply.handle,
              Frame.PIECE_BYTES,
              length);
      if (frame == null
          || !payloads.commit(frame, Frame.PIECE_BYTES, region, reply.offset, length, null)) {
        return false;
      }
      reply.offset += length;
      reply.left -= length;
    }
    if (reply.left == 0) {
      spare.push(due.remove());
      credits.answeredRequest();
    }
    return true;
  }
}
