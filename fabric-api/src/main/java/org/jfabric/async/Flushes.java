package org.jfabric.async;

import java.util.List;
import org.jfabric.api.Status;

/** The future of several flushes. It ends with the last, and fails as the first that failed. */
final class Flushes extends Pending<List<Outcome>> {
  private final List<OneCompletion> parts;
  private int ended;

  /** The parts are yet to be posted. */
  Flushes(Dispatcher dispatcher, List<OneCompletion> parts) {
    super(dispatcher);
    this.parts = parts;
    parts.forEach(part -> part.whenEnded(this::onPartEnded));
  }

  void onPartEnded() {
    synchronized (this) {
      while (ended < parts.size() && parts.get(ended).hasEnded()) {
        ended++;
      }
      if (ended < parts.size()) {
        return;
      }
      if (!hasEnded()) {
        parts.stream()
            .filter(part -> part.failure() != null)
            .findFirst()
            .map(Pending::failure)
            .ifPresentOrElse(
                this::fail, () -> succeed(parts.stream().map(Pending::value).toList()));
      }
    }
    announce();
  }

  @Override
  boolean tryCancel() {
    synchronized (this) {
      if (!hasEnded()) {
        fail(new OperationException(Status.CANCELLED, "The flush was cancelled."));
      }
    }
    parts.forEach(Pending::giveUp);
    return true;
  }
}
