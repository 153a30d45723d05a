package org.jfabric.engine.link;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Chunk;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;

/** The memory that is registered with one transport. A registration ends with either of them. */
final class RegistrationCache {
  private final class Entry implements Runnable {
    private final Chunk chunk;
    private final BulkPath.@Nullable Registration registration;

    Entry(Chunk chunk, BulkPath.@Nullable Registration registration) {
      this.chunk = chunk;
      this.registration = registration;
    }

    @Override
    public void run() {
      entries.remove(chunk);
      if (registration != null) {
        Closing.quietly(registration::close);
      }
    }
  }

  private final Map<Chunk, Entry> entries = new HashMap<>();

  /** Returns null for memory that the provider refuses, and remembers that only if told to. */
  BulkPath.@Nullable Registration get(Chunk chunk, BulkPath path, boolean remembersRefusal)
      throws IOException {
    Entry known = entries.get(chunk);
    if (known == null) {
      known =
          new Entry(
              chunk,
              chunk.isFile() ? path.registerFile(chunk.view()) : path.register(chunk.view()));
      if (known.registration != null || remembersRefusal) {
        entries.put(chunk, known);
        chunk.addReleaseAction(known);
      }
    }
    return known.registration;
  }

  void close() {
    for (Entry entry : List.copyOf(entries.values())) {
      entry.chunk.removeReleaseAction(entry);
      entry.run();
    }
  }
}
