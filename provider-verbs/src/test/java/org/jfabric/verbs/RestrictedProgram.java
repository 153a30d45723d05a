package org.jfabric.verbs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import org.jfabric.api.Access;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Status;

/** Prints how the provider behaves in a process that lacks a right. */
public final class RestrictedProgram {
  private RestrictedProgram() {}

  public static void main(String[] args) throws IOException {
    try (TwoSides sides = new TwoSides(EndpointOptions.defaults())) {
      int size = 16 << 20;
      // These alone would lock all that there is.
      for (int i = 0; i < 16; i++) {
        MemoryRegion small = sides.domain.allocate(128 << 10, Access.REMOTE_READ);
        assertEquals(
            Status.OK,
            sides.finish(sides.client.read(sides.peer, small, 0, 8, small.remoteKey(), 8, 1)));
      }
      MemoryRegion local = sides.domain.allocate(size);
      MemoryRegion remote = sides.domain.allocate(size, Access.REMOTE_WRITE);
      local.putLong(size - 8, 42);
      System.out.println(
          sides.finish(sides.client.write(sides.peer, local, 0, size, remote.remoteKey(), 0, 1))
              + " "
              + remote.getLong(size - 8));
      Endpoint another;
      do {
        another = sides.domain.openEndpoint(sides.queue);
      } while (sides.finish(
              another.flush(another.addressVector().insert(sides.server.address()), 1))
          == Status.OK);
      System.out.println(sides.done.message(0));
    } catch (FabricException refused) {
      System.out.println(refused.getMessage());
    }
    System.out.println("pinned: " + TwoSides.pinnedBytes());
  }
}
