package org.jfabric.engine.offheap;

import java.io.IOException;
import java.io.Serial;

/** Direct memory or mappings have run out. The message has the remedy, and no full stop. */
public final class Shortage extends IOException {
  @Serial private static final long serialVersionUID = 1;

  Shortage(String message) {
    super(message);
  }
}
