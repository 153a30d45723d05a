package org.jfabric.shm;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/**
 * The fastest way between processes on one host. Its options are set on the endpoint. Any thread
 * may call it.
 */
public final class ShmProvider implements Provider {
  /** Where ring files are made. Both sides must see the same folder. */
  public static final Option<String> FOLDER =
      Option.ofText("shm.folder", "/dev/shm", "memory-backed folder that both sides see");

  /** The dialer's value holds for both directions. */
  public static final Option<Integer> RING_BYTES =
      Option.ofInt(
          "shm.ring-bytes",
          4 << 20,
          Ring.FIRST_BYTES,
          Ring.MAX_BYTES,
          "most to which a busy link's rings grow, from 64 KiB");

  /** For {@link java.util.ServiceLoader}. */
  public ShmProvider() {}

  @Override
  public String name() {
    return "shm";
  }

  @Override
  public int rank() {
    return 50;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of();
  }

  @Override
  public List<Option<?>> options() {
    return List.of(FOLDER, RING_BYTES);
  }

  @Override
  public boolean usesSocket() {
    return true;
  }

  @Override
  public List<String> probe() throws IOException {
    File folder = checked(EndpointOptions.defaults().get(FOLDER)).toFile();
    return List.of(folder + ": " + (folder.getUsableSpace() >> 20) + " MiB free");
  }

  @Override
  public Transport open(TransportContext context) throws IOException {
    Path folder = checked(context.options().get(FOLDER));
    int ringBytes = context.options().get(RING_BYTES) & -Ring.PAGE_BYTES;
    RingFile.sweep(folder);
    Growth growth = new Growth(folder);
    ByteBuffer bell = context.allocate(Doorbell.BUFFER_BYTES);
    return new Transport() {
      @Override
      public Link openLink(LinkContext link) throws IOException {
        return new ShmLink(context, link, folder, ringBytes, growth, bell);
      }

      @Override
      public boolean setsUpLinksInParallel() {
        return true;
      }
    };
  }

  private static Path checked(String name) throws IOException {
    Path folder = Path.of(name.strip());
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new IOException(
          folder + " is not a folder that this user can write to. Mount a tmpfs there, or use tcp");
    }
    return folder;
  }
}
