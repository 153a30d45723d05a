package org.jfabric.benchmarks;

import java.util.Arrays;
import java.util.List;

/** Several providers in use in one JVM, which makes the engine's calls of them megamorphic. */
public final class Loopbacks implements AutoCloseable {
  private static final int ROUNDS = 30_000;

  private final List<Loopback> all;
  private int turn;

  public Loopbacks(String... providers) {
    all = Arrays.stream(providers).map(Loopback::new).toList();
  }

  Loopback next() {
    turn = turn + 1 == all.size() ? 0 : turn + 1;
    return all.get(turn);
  }

  /** Sends messages over each, for long enough that the compiler's profiles show them all. */
  public void exercise() {
    for (int i = 0; i < ROUNDS; i++) {
      Loopback loopback = next();
      loopback.exchange(8);
      loopback.drain();
    }
  }

  @Override
  public void close() {
    all.forEach(Loopback::close);
  }
}
