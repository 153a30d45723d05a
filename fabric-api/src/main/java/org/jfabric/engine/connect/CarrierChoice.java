package org.jfabric.engine.connect;

import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jfabric.api.Address;

/** The carriers that one dial has left to try, the best first. */
final class CarrierChoice {
  private final Address peer;
  private final Deque<Carrier> left = new ArrayDeque<>();

  CarrierChoice(List<Carrier> own, Identity self, Identity remote) {
    peer = remote.address();
    own.stream().filter(carrier -> remote.carriers().contains(carrier.name())).forEach(left::add);
    // On one kernel, only trying tells whether the two can share memory.
    if (!self.machine().equals(remote.machine())
        && left.stream().anyMatch(Carrier::reachesOtherHosts)) {
      left.removeIf(carrier -> !carrier.reachesOtherHosts());
    }
  }

  boolean isEmpty() {
    return left.isEmpty();
  }

  /** Returns the best that is usable here, or else the last, which then fails with its reason. */
  Carrier current() {
    while (hasNext() && !left.element().flaw().isEmpty()) {
      Carrier unusable = left.remove();
      unusable.explainOnce(Level.INFO, peer, unusable.flaw());
    }
    return left.element();
  }

  boolean hasNext() {
    return left.size() > 1;
  }

  void next(String why) {
    left.remove().explainOnce(Level.WARNING, peer, why);
  }
}
