package org.jfabric.engine.rma;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jfabric.api.Status;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.link.FrameWriter;
import org.jfabric.engine.link.Notices;
import org.jfabric.engine.link.PayloadSender;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A peer's reads that are being answered, in the order asked. They pin nothing: each fragment looks
 * again whether its region is open, so a stalled reader cannot keep memory from its owner.
 */
public final class ReadReplies {
  private static final class Reply {
    private long handle;
    private Status status = Status.OK;
    private @Nullable Region region;
    private long offset;
    private long left;
  }

  private final FrameWriter writer;
  private final PayloadSender payloads;
  private final Notices notices;
  private final ReceiveCredits credits;
  private final Deque<Reply> due = new ArrayDeque<>(1);
  private final Deque<Reply> spare = new ArrayDeque<>(1);

  /** The handles of aborted reads, which may be among the replies that are due. */
  private final Set<Long> stopped = new HashSet<>();

  public ReadReplies(
      FrameWriter writer, PayloadSender payloads, Notices notices, ReceiveCredits credits) {
    this.writer = writer;
    this.payloads = payloads;
    this.notices = notices;
    this.credits = credits;
  }

  /** The region is null unless the status is OK. */
  void add(long handle, Status status, @Nullable Region region, long offset, long length) {
    Reply reply = spare.isEmpty() ? new Reply() : spare.pop();
    reply.handle = handle;
    reply.status = status;
    reply.region = region;
    reply.offset = offset;
    reply.left = length;
    due.add(reply);
    writer.wake();
  }

  /** One pass over the replies serves as many stops as there are replies. */
  public void stop(long handle) {
    stopped.add(handle);
    if (stopped.size() >= due.size()) {
      due.forEach(this::checkStopped);
      stopped.clear();
    }
  }

  /** Sends one fragment of the oldest reply, or its refusal, and returns whether one left. */
  public boolean sendFragment() {
    Reply reply = due.peek();
    if (reply == null) {
      return false;
    }
    checkStopped(reply);
    Region region = reply.region;
    if (region == null || region.isClosed()) {
      return refuse(reply, region == null ? reply.status : Status.STALE_KEY);
    }
    int length = payloads.plan(region, reply.offset, reply.left);
    if (!payloads.sendFragment(Frame.READ_REPLY, reply.handle, length == reply.left, null)) {
      return payloads.hasFileFailed() && refuse(reply, Status.FILE_ERROR);
    }
    reply.offset += length;
    reply.left -= length;
    if (reply.left == 0) {
      removeOldest();
      credits.answeredRequest();
    }
    return true;
  }

  private boolean refuse(Reply oldest, Status status) {
    notices.answer(oldest.handle, status, 0);
    removeOldest();
    notices.send();
    return notices.isEmpty();
  }

  private void removeOldest() {
    spare.push(due.remove());
    if (due.isEmpty() && !stopped.isEmpty()) {
      stopped.clear();
    }
  }

  private void checkStopped(Reply reply) {
    if (!stopped.isEmpty() && stopped.contains(reply.handle)) {
      reply.region = null;
      reply.status = Status.CANCELLED;
    }
  }
}
