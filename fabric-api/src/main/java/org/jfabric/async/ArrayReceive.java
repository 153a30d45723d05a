package org.jfabric.async;

import org.jfabric.api.Completions;

/** The future of a message of any length. */
final class ArrayReceive extends Pending<Message> {
  ArrayReceive(Dispatcher dispatcher) {
    super(dispatcher);
  }

  @Override
  Message resultOf(Completions batch, int index) {
    return new Message(
        batch.source(index), batch.tag(index), batch.data(index), batch.bytes(index));
  }
}
