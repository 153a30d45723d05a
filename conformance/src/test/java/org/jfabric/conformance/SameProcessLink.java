package org.jfabric.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;

/** Adds a one-sided path to a link whose ends share a JVM. It moves one transfer in each poll. */
class SameProcessLink extends ForwardingLink {
  static final Map<UUID, ByteBuffer> LENT = new ConcurrentHashMap<>();

  private record Ticket(UUID id) implements Borrowed {}

  final LinkContext context;
  final Queue<Runnable> transfers = new ArrayDeque<>();
  private final IdentityHashMap<Registration, ByteBuffer> registered = new IdentityHashMap<>();

  SameProcessLink(Link inner, LinkContext context) {
    super(inner);
    this.context = context;
  }

  @Override
  public OneSidedPath oneSided() {
    return this;
  }

  @Override
  public Registration register(ByteBuffer memory) throws IOException {
    Registration registration = super.register(memory.duplicate());
    registered.put(registration, memory);
    return registration;
  }

  @Override
  public Loan lend(ByteBuffer memory, boolean readable, boolean writable) {
    UUID id = UUID.randomUUID();
    LENT.put(id, writable ? memory : memory.asReadOnlyBuffer());
    return new Loan() {
      @Override
      public byte[] ticket() {
        return id.toString().getBytes(UTF_8);
      }

      @Override
      public void close() {
        takeBack(id);
      }
    };
  }

  void takeBack(UUID id) {
    LENT.remove(id);
  }

  @Override
  public Borrowed borrow(byte[] ticket) {
    return new Ticket(UUID.fromString(new String(ticket, UTF_8)));
  }

  @Override
  public boolean read(Registration into, int offset, Borrowed from, int remoteOffset, int length) {
    return start(from, remote -> registered.get(into).put(offset, remote, remoteOffset, length));
  }

  @Override
  public boolean write(Registration from, int offset, Borrowed into, int remoteOffset, int length) {
    return start(into, remote -> remote.put(remoteOffset, registered.get(from), offset, length));
  }

  private boolean start(Borrowed memory, Consumer<ByteBuffer> copy) {
    return transfers.size() < 8
        && transfers.add(
            () -> {
              ByteBuffer remote = LENT.get(((Ticket) memory).id);
              if (remote == null) {
                context.onFailure(new IOException("a transfer outlived its loan"));
              } else {
                copy.accept(remote);
                reportTransfer();
              }
            });
  }

  void reportTransfer() {
    context.onTransferDone();
  }

  @Override
  public boolean flush() throws IOException {
    return super.flush() && transfers.isEmpty();
  }

  @Override
  public boolean poll() throws IOException {
    Runnable transfer = transfers.poll();
    if (transfer != null) {
      transfer.run();
    }
    return super.poll() || transfer != null;
  }

  @Override
  public boolean arm() throws IOException {
    return !transfers.isEmpty() || super.arm();
  }
}
