package org.jfabric.shm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.TransportContext;
import org.jspecify.annotations.Nullable;

/** A ring each way in one file, which the dialer makes and the acceptor opens. */
final class ShmLink implements Link {
  private final TransportContext transport;
  private final LinkContext context;
  private final Path folder;
  private final Growth growth;
  private final Doorbell doorbell;
  private final Patience patience = new Patience();
  private @Nullable RingFile file;
  private @Nullable RingWriter writer;
  private @Nullable RingReader reader;

  ShmLink(
      TransportContext transport,
      LinkContext context,
      Path folder,
      int ringBytes,
      Growth growth,
      ByteBuffer bell)
      throws IOException {
    this.transport = transport;
    this.context = context;
    this.folder = folder;
    this.growth = growth;
    doorbell = new Doorbell(context, bell);
    file = context.isDialer() ? RingFile.create(transport, folder, ringBytes) : null;
  }

  @Override
  public byte[] name() {
    return file == null ? new byte[0] : file.name().getBytes(UTF_8);
  }

  @Override
  public void connect(byte[] name) throws IOException {
    if (file == null) {
      file = RingFile.open(transport, folder, new String(name, UTF_8));
    }
    writer = new RingWriter(file, doorbell, growth);
    reader = new RingReader(context, file.incoming(), doorbell);
  }

  @Override
  public int maxFrameBytes() {
    return requireNonNull(writer).maxFrameBytes();
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    return requireNonNull(writer).claim(length);
  }

  @Override
  public void commit() {
    requireNonNull(writer).commit();
  }

  @Override
  public boolean flush() throws IOException {
    requireNonNull(writer).flush();
    return true;
  }

  @Override
  public boolean poll() throws IOException {
    RingWriter out = requireNonNull(writer);
    RingReader in = requireNonNull(reader);
    if (out.takeLoneFrameSent() && patience.isWorthTrying()) {
      out.prepareForLikeFrame();
      return in.pollForAnswer(patience);
    }
    if (in.poll()) {
      return true;
    }
    out.prepare();
    return false;
  }

  @Override
  public boolean arm() throws IOException {
    doorbell.silence();
    requireNonNull(writer).arm();
    return requireNonNull(reader).arm();
  }

  /** The ring outlives this end. */
  @Override
  public boolean hasDelivered() {
    return true;
  }

  @Override
  public void close() throws IOException {
    if (writer != null) {
      writer.close();
    }
    if (file != null) {
      writer = null;
      reader = null;
      file.close();
    }
  }
}
