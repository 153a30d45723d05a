package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** The future of a message of unknown length: it claims one, and then receives it. */
final class ArrayReceive extends Pending<Message> {
  private final Staging staging;
  private final Peer from;
  private final Post claim;
  private @Nullable MemoryRegion buffer;

  /** Why the claimed message is being discarded. */
  private @Nullable RuntimeException refusal;

  ArrayReceive(Dispatcher dispatcher, Staging staging, Peer from, Post claim) {
    super(dispatcher);
    this.from = from;
    this.claim = claim;
    this.staging = staging;
  }

  @Override
  void onCompletion(Completions batch, int index) {
    if (batch.status(index) == Status.RETRACTED && from == Peer.ANY) {
      // One sender's timeout is nothing to a receive that takes anybody's message.
      release();
      refusal = null;
      dispatcher.postFromReader(this, this::claimAgain);
      return;
    }
    if (refusal != null && batch.status(index) != Status.CANCELLED) {
      fail(refusal);
      return;
    }
    if (!isOk(batch, index)) {
      return;
    }
    if (batch.kind(index) == OperationKind.CLAIM) {
      receive(batch.claim(index), batch.length(index), batch.source(index));
    } else {
      byte[] bytes = new byte[(int) batch.length(index)];
      requireNonNull(buffer).get(0, bytes);
      succeed(new Message(batch.source(index), batch.tag(index), bytes));
    }
  }

  /** While this is refused there is no operation to abort, so it looks for a withdrawal itself. */
  private PostResult claimAgain(Endpoint endpoint, long ownContext) {
    if (!isWithdrawing()) {
      return claim.post(endpoint, ownContext);
    }
    fail(new OperationException(Status.CANCELLED, "The operation was cancelled."));
    return PostResult.ACCEPTED;
  }

  private void receive(long number, long length, Peer source) {
    MemoryRegion region;
    try {
      if (length > AsyncEndpoint.MAX_ARRAY_BYTES) {
        throw new OperationException(
            Status.TRUNCATED,
            source
                + " sent "
                + length
                + " bytes, and an array takes at most "
                + AsyncEndpoint.MAX_ARRAY_BYTES
                + ". Receive such messages into a region.");
      }
      region = staging.take((int) length);
      buffer = region;
    } catch (OperationException | FabricException e) {
      refusal = e;
      region = staging.empty;
    }
    MemoryRegion into = region;
    dispatcher.postFromReader(
        this,
        (endpoint, context) -> endpoint.receiveClaimed(number, into, 0, into.size(), context));
  }

  @Override
  void release() {
    if (buffer != null) {
      staging.give(buffer);
      buffer = null;
    }
  }
}
