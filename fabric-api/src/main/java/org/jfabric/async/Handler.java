package org.jfabric.async;

/** Answers a service's requests. Several threads call it at once. */
@FunctionalInterface
public interface Handler<R> {
  /**
   * Returns the reply, or a stage of it. The request's {@link Message#source} is the caller. The
   * reply's array must not change afterwards.
   *
   * @throws Exception to fail the call with a {@link CallException} that quotes it
   */
  R handle(Message request) throws Exception;
}
