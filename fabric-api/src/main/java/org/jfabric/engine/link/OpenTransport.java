package org.jfabric.engine.link;

import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Chunk;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.progress.Source;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Transport;
import org.jspecify.annotations.Nullable;

/** An endpoint's transport, guarded against its exceptions, with its links and registrations. */
public final class OpenTransport extends Source {
  private final String name;
  private final Transport transport;
  private final ScratchPool scratch;
  private final Set<GuardedLink> links = new HashSet<>();
  private final RegistrationCache registrations = new RegistrationCache();
  private @Nullable Throwable failure;
  private boolean hasScratch;

  OpenTransport(String name, Transport transport, ScratchPool scratch) {
    this.name = name;
    this.transport = transport;
    this.scratch = scratch;
  }

  public String name() {
    return name;
  }

  /** Returns the provider's own object. Needs no lock. */
  public Transport provided() {
    return transport;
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
    failLinks(cause);
    return true;
  }

  void failLinks(Throwable cause) {
    links.forEach(link -> link.breakInput(cause));
  }

  void add(GuardedLink link) throws IOException {
    if (failure != null) {
      throw new IOException(
          "the endpoint's transport has failed ("
              + Closing.describe(failure)
              + "). Open another endpoint",
          failure);
    }
    links.add(link);
  }

  void remove(GuardedLink link) {
    links.remove(link);
  }

  /** Needs no lock. */
  public ScratchPool scratch() {
    return scratch;
  }

  /** Returns the registration of a region's memory, or null if the provider refuses it. */
  BulkPath.@Nullable Registration registration(Region region, long offset, BulkPath path)
      throws IOException {
    reserveScratch(path);
    return registrations.get(region.chunkAt(offset), path, true);
  }

  /** The same for scratch, which is tried again after a refusal. */
  BulkPath.@Nullable Registration registration(Chunk slab, BulkPath path) throws IOException {
    return registrations.get(slab, path, false);
  }

  /** Regions may use up all the memory that can be locked, and are then copied through scratch. */
  void reserveScratch(BulkPath path) throws IOException {
    if (!hasScratch && !scratch.slabs().isEmpty()) {
      hasScratch = registration(scratch.slabs().get(0).memory(), path) != null;
    }
  }

  /** Closes its links and registrations. The provider's object is left to close. */
  void release() {
    List.copyOf(links).forEach(GuardedLink::close);
    registrations.close();
  }
}
