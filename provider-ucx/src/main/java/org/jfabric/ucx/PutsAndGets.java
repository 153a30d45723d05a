package org.jfabric.ucx;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpRemoteKey;

/**
 * A link's native reads and writes. UCX keeps no order between them and its fence can block, so
 * they go one at a time; a put is at the target once the flush behind it has ended.
 */
final class PutsAndGets implements OneSidedPath {
  private static final Pattern DEVICE_LANE = Pattern.compile("lane.*:(rc|dc)_\\w+/.* rma(_bw)?#");

  private enum Step {
    IDLE,
    PUTTING,
    FINISHING
  }

  private static final class Lent implements Loan {
    private final UcxContext.Memory memory;
    private final byte[] ticket;

    Lent(UcxContext.Memory memory, byte[] ticket) {
      this.memory = memory;
      this.ticket = ticket;
    }

    @Override
    public byte[] ticket() {
      return ticket;
    }

    @Override
    public void close() {
      memory.close();
    }
  }

  private final class Remote implements Borrowed {
    final long address;
    final UcpRemoteKey key;
    final long handle;

    Remote(long address, UcpRemoteKey key) {
      this.address = address;
      this.key = key;
      handle = key.getNativeId();
    }

    @Override
    public void close() {
      borrowed.remove(this);
      key.close();
    }
  }

  private final UcxContext context;
  private final UcpEndpoint endpoint;
  private final long nativeEndpoint;
  private final Request request;
  private final Set<Remote> borrowed = new HashSet<>();
  private final ByteBuffer ticketFields = ByteBuffer.allocateDirect(MAX_TICKET_BYTES);
  private Step step = Step.IDLE;
  private @Nullable Boolean hasDeviceLane;

  PutsAndGets(UcxContext context, UcpEndpoint endpoint, Request request) {
    this.context = context;
    this.endpoint = endpoint;
    this.request = request;
    nativeEndpoint = endpoint.getNativeId();
  }

  /** Lends nothing where UCX would emulate the access, which the engine does with checks. */
  @Override
  public @Nullable Loan lend(ByteBuffer memory, boolean readable, boolean writable) {
    if (hasDeviceLane == null) {
      hasDeviceLane =
          DEVICE_LANE
              .matcher(
                  context.printed(
                      stream -> UcxContext.UCP.ucp_ep_print_info(nativeEndpoint, stream)))
              .find();
    }
    UcxContext.Memory registered = hasDeviceLane ? context.register(memory) : null;
    if (registered == null) {
      return null;
    }
    byte[] ticket = context.ticket(registered);
    if (ticket == null || ticket.length > MAX_TICKET_BYTES) {
      registered.close();
      return null;
    }
    return new Lent(registered, ticket);
  }

  @Override
  public Borrowed borrow(byte[] ticket) throws IOException {
    if (ticket.length <= Long.BYTES || ticket.length > MAX_TICKET_BYTES) {
      throw new ProtocolException("it sent a ticket of " + ticket.length + " bytes");
    }
    ByteBuffer fields = ticketFields.clear().put(0, ticket);
    try {
      Remote remote = new Remote(fields.getLong(), endpoint.unpackRemoteKey(fields));
      borrowed.add(remote);
      return remote;
    } catch (UcxException e) {
      throw new IOException("UCX refuses the peer's key (" + e.getMessage() + ")", e);
    }
  }

  @Override
  public boolean read(
      BulkPath.Registration into, int offset, Borrowed from, int remoteOffset, int length)
      throws IOException {
    return start(false, (UcxContext.Memory) into, offset, (Remote) from, remoteOffset, length);
  }

  @Override
  public boolean write(
      BulkPath.Registration from, int offset, Borrowed into, int remoteOffset, int length)
      throws IOException {
    return start(true, (UcxContext.Memory) from, offset, (Remote) into, remoteOffset, length);
  }

  private boolean start(
      boolean isPut,
      UcxContext.Memory local,
      int offset,
      Remote remote,
      int remoteOffset,
      int length)
      throws IOException {
    if (isBusy()) {
      return false;
    }
    step = isPut ? Step.PUTTING : Step.FINISHING;
    request.transfer(
        isPut,
        nativeEndpoint,
        local.address() + offset,
        length,
        local.handle(),
        remote.address + remoteOffset,
        remote.handle);
    return true;
  }

  boolean isBusy() {
    return step != Step.IDLE;
  }

  /** Returns whether the transfer has moved on a step. */
  boolean advance(LinkContext link) throws IOException {
    if (step == Step.IDLE || !request.isSent()) {
      return false;
    }
    if (step == Step.PUTTING) {
      step = Step.FINISHING;
      request.flush(nativeEndpoint);
    } else {
      step = Step.IDLE;
      link.onTransferDone();
    }
    return true;
  }

  /** Returns whether {@link #advance} has work that no event will announce. */
  boolean isDue() {
    return isBusy() && !request.isActive();
  }

  /** For after the endpoint's close, and before the worker's. */
  void close() {
    List.copyOf(borrowed).forEach(Remote::close);
  }
}
