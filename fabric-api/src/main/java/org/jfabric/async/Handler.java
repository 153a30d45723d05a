package org.jfabric.async;

/** Answers a service's requests. Several threads call it at once. */
@FunctionalInterface
public interface Handler<R> {
  /**
   * Returns the reply, or a stage of it. Its array must not change afterwards.
   *
   * @throws Exception to fail the call with a {@link CallException} that quotes it
   */
  R handle(Request request) throws Exception;
}
