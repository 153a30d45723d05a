package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jspecify.annotations.Nullable;

/**
 * A call as its server has it, from its claim to its reply. The lock of {@link Services} guards it.
 */
final class ServedCall {
  private static final int MOST_CAUSE_CHARS = 4096;

  /** The future of the next request's claim. */
  static final class Claim extends Pending<ServedCall> {
    Claim(Dispatcher dispatcher) {
      super(dispatcher);
    }

    @Override
    ServedCall resultOf(Completions batch, int index) {
      return new ServedCall(batch, index);
    }
  }

  /** What goes back, before it is copied. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Reply(long tag, byte[] bytes) {
    static Reply of(byte @Nullable [] bytes, @Nullable Throwable failure) {
      if (failure != null) {
        return text(CallTag.HANDLER_FAILED, describe(failure));
      }
      if (bytes == null) {
        return text(CallTag.HANDLER_FAILED, "Its handler returned null. Return an empty array.");
      }
      return bytes.length <= Endpoint.MAX_ARRAY_BYTES
          ? new Reply(CallTag.SUCCESS, bytes)
          : text(
              CallTag.HANDLER_FAILED,
              "Its handler returned "
                  + bytes.length
                  + " bytes, and a reply has at most "
                  + Endpoint.MAX_ARRAY_BYTES
                  + ". Return a remote key, and let the caller read the data.");
    }

    static Reply text(long tag, String text) {
      return new Reply(tag, Ascii.truncate(text, MOST_CAUSE_CHARS, "...").getBytes(UTF_8));
    }

    private static String describe(Throwable failure) {
      try {
        return Throwables.getCausalChain(failure).stream()
            .dropWhile(cause -> cause instanceof CompletionException && cause.getCause() != null)
            .map(Throwable::toString)
            .collect(Collectors.joining(", caused by "));
      } catch (RuntimeException undescribable) {
        return failure.getClass().getName();
      }
    }
  }

  final Peer peer;
  final long claim;
  final long length;
  final long tag;
  final long number;
  final long dueAt;

  /** Null if it is refused, for this reason. */
  @Nullable Service service;

  String refusal = "";

  Timeouts.@Nullable Timer deadline;

  /** What it counts against its client's heap: its request's bytes, and then its reply's. */
  long heldBytes;

  /** Set from its arrival in whole until the handler has given a reply. */
  @Nullable Request request;

  boolean hasArrived;
  boolean hasStarted;

  /** The thread that is in its handler. */
  @Nullable Thread thread;

  @Nullable ArraySend send;
  boolean isOver;

  private ServedCall(Completions batch, int index) {
    peer = batch.source(index);
    claim = batch.claim(index);
    length = batch.length(index);
    tag = batch.tag(index);
    number = batch.data(index);
    dueAt = System.nanoTime() + Math.min(CallTag.nanosOf(tag), Timeouts.LONGEST_NANOS);
  }

  Operation describeReply(long outcome) {
    return new Operation().send(peer).sideChannel().tag(outcome).data(number);
  }
}
