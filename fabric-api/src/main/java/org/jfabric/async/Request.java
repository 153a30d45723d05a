package org.jfabric.async;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jfabric.api.Peer;
import org.jfabric.callback.Callbacks;
import org.jspecify.annotations.Nullable;

/** A call as its handler sees it. Any thread may use it. */
public final class Request {
  private final Peer source;
  private final byte[] bytes;
  private final long deadline;
  private @Nullable CompletableFuture<Void> abandoned;
  private boolean isAbandoned;

  Request(Peer source, byte[] bytes, long deadline) {
    this.source = source;
    this.bytes = bytes;
    this.deadline = deadline;
  }

  /** Returns the caller, which can be called, read from and written to. */
  public Peer source() {
    return source;
  }

  /** Returns the array itself, which is the handler's to keep or change. */
  public byte[] bytes() {
    return bytes;
  }

  /** Returns the time to the caller's deadline, which suits calls that are made on its behalf. */
  public Duration timeLeft() {
    return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /**
   * Returns a stage that completes if the caller stops waiting before the handler has replied: at
   * its deadline, or when it cancels, closes or dies.
   */
  public synchronized CompletionStage<Void> abandoned() {
    if (abandoned == null) {
      abandoned = isAbandoned ? CompletableFuture.completedFuture(null) : new CompletableFuture<>();
    }
    return abandoned.minimalCompletionStage();
  }

  void abandon() {
    CompletableFuture<Void> stage;
    synchronized (this) {
      isAbandoned = true;
      stage = abandoned;
    }
    if (stage != null) {
      Callbacks.run(() -> stage.complete(null));
    }
  }

  @Override
  public String toString() {
    return "request of " + bytes.length + " bytes from " + source;
  }
}
