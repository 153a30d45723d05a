package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.math.IntMath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Chunk;
import org.jfabric.engine.progress.Source;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Transport;
import org.jspecify.annotations.Nullable;

/** An endpoint's transport, guarded against its exceptions, with the memory registered with it. */
final class OpenTransport extends Source {
  /** A chunk's registration, which ends with the chunk or with the transport. */
  private final class Registered implements Runnable {
    final Chunk chunk;
    final BulkPath.@Nullable Registration registration;

    Registered(Chunk chunk, BulkPath.@Nullable Registration registration) {
      this.chunk = chunk;
      this.registration = registration;
    }

    @Override
    public void run() {
      registered.remove(chunk);
      if (registration != null) {
        Closing.quietly(registration::close);
      }
    }
  }

  private static final int MOST_SPARE_SCRATCH_BYTES = 16 << 20;

  final String name;
  final Transport transport;
  final Set<Wire> wires = new HashSet<>();
  final Loans loans = new Loans();
  private final Map<Chunk, Registered> registered = new HashMap<>();
  private final List<Chunk> spareScratch = new ArrayList<>();
  private long spareScratchBytes;
  private boolean hasScratch;
  private @Nullable ByteBuffer refusedScratch;
  private @Nullable Throwable failure;

  OpenTransport(String name, Transport transport) {
    this.name = name;
    this.transport = transport;
  }

  @Override
  protected boolean poll() {
    try {
      return failure == null && transport.poll();
    } catch (IOException | RuntimeException | Error e) {
      return fail(e);
    }
  }

  @Override
  protected boolean arm() {
    try {
      return failure == null && transport.arm();
    } catch (IOException | RuntimeException | Error e) {
      return fail(e);
    }
  }

  private boolean fail(Throwable cause) {
    failure = cause;
    wires.forEach(wire -> wire.breakInput(cause));
    return true;
  }

  void checkUsable() throws IOException {
    if (failure != null) {
      throw new IOException(
          "the endpoint's transport has failed ("
              + Closing.describe(failure)
              + "). Open another endpoint",
          failure);
    }
  }

  /** Returns null for memory that the provider refuses. */
  BulkPath.@Nullable Registration registration(Chunk chunk, BulkPath path) throws IOException {
    Registered known = registered.get(chunk);
    if (known == null) {
      reserveScratch(path);
      known = new Registered(chunk, path.register(chunk.view()));
      registered.put(chunk, known);
      chunk.addReleaseAction(known);
    }
    return known.registration;
  }

  /** Regions may use up all the memory that can be locked, and are then copied through this. */
  void reserveScratch(BulkPath path) throws IOException {
    if (!hasScratch) {
      Chunk first = newScratch(path, BulkPath.MAX_BYTES);
      if (first != null) {
        returnScratch(first);
      }
    }
  }

  /**
   * Lends registered memory for a bulk payload that cannot go straight to its place, or has none.
   */
  Chunk takeScratch(BulkPath path, int length) throws IOException {
    int bytes = hasScratch ? IntMath.ceilingPowerOfTwo(length) : BulkPath.MAX_BYTES;
    for (int i = spareScratch.size() - 1; i >= 0; i--) {
      int capacity = spareScratch.get(i).buffer().capacity();
      if (capacity == bytes || capacity == BulkPath.MAX_BYTES) {
        spareScratchBytes -= capacity;
        return spareScratch.remove(i);
      }
    }
    // Many peers' unmatched messages may be arriving at once, and then only their credit bounds
    // this.
    Chunk scratch = newScratch(path, bytes);
    if (scratch == null) {
      throw new IOException(
          "the provider cannot register a buffer for a payload. Raise the limit on locked memory"
              + " (ulimit -l)");
    }
    return scratch;
  }

  private @Nullable Chunk newScratch(BulkPath path, int bytes) throws IOException {
    ByteBuffer memory =
        refusedScratch != null && refusedScratch.capacity() >= bytes
            ? refusedScratch
            : ByteBuffer.allocateDirect(bytes);
    BulkPath.Registration registration = path.register(memory.duplicate());
    refusedScratch = registration == null ? memory : null;
    if (registration == null) {
      return null;
    }
    Chunk scratch = new Chunk(memory, 0);
    registered.put(scratch, new Registered(scratch, registration));
    hasScratch = true;
    return scratch;
  }

  void returnScratch(Chunk scratch) {
    if (spareScratchBytes < MOST_SPARE_SCRATCH_BYTES) {
      spareScratchBytes += scratch.buffer().capacity();
      spareScratch.add(scratch);
    } else {
      requireNonNull(registered.get(scratch)).run();
    }
  }

  void close() {
    List.copyOf(wires).forEach(Wire::close);
    for (Registered known : List.copyOf(registered.values())) {
      known.chunk.removeReleaseAction(known);
      known.run();
    }
    spareScratch.clear();
    Closing.quietly(transport::close);
  }
}
