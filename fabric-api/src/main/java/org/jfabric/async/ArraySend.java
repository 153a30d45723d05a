package org.jfabric.async;

import org.jfabric.api.Completions;
import org.jfabric.api.MemoryRegion;

/** The future of a send from an array, which has been copied into a region. */
final class ArraySend extends Pending<Outcome> {
  final MemoryRegion copy;
  private final Staging staging;

  ArraySend(Dispatcher dispatcher, Staging staging, byte[] bytes) {
    super(dispatcher);
    this.staging = staging;
    copy = staging.take(bytes.length);
    copy.put(0, bytes);
  }

  @Override
  void onCompletion(Completions batch, int index) {
    if (isOk(batch, index)) {
      succeed(Outcome.of(batch, index));
    }
  }

  @Override
  void release() {
    staging.give(copy);
  }
}
