package org.jfabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/**
 * A provider within one process, for tests of the engine. Tests can wrap its links and transports.
 */
public class Pipes implements Provider {
  static final EndpointOptions MANUAL =
      EndpointOptions.defaults()
          .with(EndpointOptions.AUTOMATIC_PROGRESS, false)
          .with(EndpointOptions.LINGER, Duration.ofMillis(200));

  private static final Map<String, Pipe> UNCONNECTED = new ConcurrentHashMap<>();

  static class Pipe implements Link {
    final LinkContext context;
    private final TransportContext transport;
    private final String name = UUID.randomUUID().toString();
    private final Queue<ByteBuffer> incoming = new ConcurrentLinkedQueue<>();
    private Pipe other;
    private ByteBuffer claimed;

    Pipe(TransportContext transport, LinkContext context) {
      this.transport = transport;
      this.context = context;
      UNCONNECTED.put(name, this);
    }

    /** Delivers a frame as if the other end had sent it. */
    void arrive(ByteBuffer frame) {
      incoming.add(frame);
      transport.wakeUp();
    }

    @Override
    public byte[] name() {
      return name.getBytes(UTF_8);
    }

    @Override
    public void connect(byte[] otherName) throws IOException {
      other = UNCONNECTED.remove(new String(otherName, UTF_8));
    }

    @Override
    public int maxFrameBytes() {
      return 1024;
    }

    @Override
    public ByteBuffer claim(int length) throws IOException {
      claimed = other.incoming.size() < 4 ? ByteBuffer.allocate(length) : null;
      return claimed;
    }

    @Override
    public void commit() throws IOException {
      other.arrive(claimed);
    }

    @Override
    public boolean flush() throws IOException {
      return true;
    }

    @Override
    public boolean poll() throws IOException {
      ByteBuffer frame = incoming.poll();
      if (frame != null) {
        context.onFrame(frame, 0, frame.capacity());
        other.transport.wakeUp();
      }
      return frame != null;
    }

    @Override
    public boolean arm() throws IOException {
      return !incoming.isEmpty();
    }

    @Override
    public void close() throws IOException {}
  }

  @Override
  public String name() {
    return "pipes";
  }

  @Override
  public int rank() {
    return 0;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of();
  }

  @Override
  public List<String> probe() throws IOException {
    return List.of();
  }

  @Override
  public Transport open(TransportContext context) throws IOException {
    return link -> new Pipe(context, link);
  }
}
