package org.jfabric.async;

import java.util.concurrent.CompletionStage;

/** A handler that answers an endpoint's calls of one name. Any thread may use it. */
public final class Service implements AutoCloseable {
  final String name;
  final Handler<? extends CompletionStage<byte[]>> handler;
  final Caller owner;
  private final Runnable stop;

  /** About the longest of its recent replies. The lock of {@link Services} guards it. */
  long replyBytes;

  Service(
      String name,
      Handler<? extends CompletionStage<byte[]>> handler,
      Caller owner,
      Services services) {
    this.name = name;
    this.handler = handler;
    this.owner = owner;
    stop = () -> services.stop(service -> service == this);
  }

  /**
   * Refuses further requests, and waits until those that it has accepted are answered or
   * {@linkplain Request#abandoned abandoned}. It gives up on callers that take nothing for the time
   * of {@link org.jfabric.api.EndpointOptions#LINGER}. Closing the endpoint does this too.
   */
  @Override
  public void close() {
    stop.run();
  }
}
