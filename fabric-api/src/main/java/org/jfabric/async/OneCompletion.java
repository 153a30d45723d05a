package org.jfabric.async;

import org.jfabric.api.Completions;

/** The future of an operation on the caller's memory. */
final class OneCompletion extends Pending<Outcome> {
  OneCompletion(Dispatcher dispatcher) {
    super(dispatcher);
  }

  @Override
  Outcome resultOf(Completions batch, int index) {
    return Outcome.of(batch, index);
  }
}
