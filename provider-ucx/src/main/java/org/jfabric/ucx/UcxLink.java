package org.jfabric.ucx;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jfabric.natives.DescriptorWatcher;
import org.jfabric.natives.FrameBatch;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpWorker;

/**
 * One peer, with a worker of its own. A shared worker has one shared-memory queue for all senders,
 * which a peer that is killed or paused while it writes blocks for the others. And only destroying
 * a worker stops a transfer that has begun from touching its buffer.
 */
final class UcxLink implements Link, BulkPath {
  private static final Ucp UCP = UcxContext.UCP;
  private static final int BATCH_BYTES = 32 * 1024;
  private static final int MESSAGES_PER_POLL = 32;
  private static final int BUSY_ARMS_BEFORE_NAPS = 4;
  private static final int LONGEST_NAP_MILLIS = 32;
  private static final int POLLS_WHILE_CLOSING = 64;

  private final UcxTransport transport;
  private final LinkContext context;
  private final ByteBuffer block;
  private final UcpWorker worker;
  private final long nativeWorker;
  private final WorkerName ownName;
  private final Sender sender;
  private final Receiver receiver;
  private final UcxContext.@Nullable Memory registeredBlock;
  private @Nullable PutsAndGets oneSided;
  private @Nullable UcpEndpoint endpoint;
  private DescriptorWatcher.@Nullable Watch watch;
  private volatile @Nullable IOException failure;
  private boolean missesWakeUps;
  private int busyArms;
  private int napMillis = 1;
  private volatile boolean napping;

  UcxLink(UcxTransport transport, LinkContext context) throws IOException {
    this.transport = transport;
    this.context = context;
    block = transport.memory.allocate(blockBytes(transport.requestBytes));
    try {
      worker = transport.context.newWorker();
    } catch (IOException | RuntimeException | Error e) {
      transport.memory.free(block);
      throw e;
    }
    nativeWorker = worker.getNativeId();
    try {
      ownName =
          new WorkerName(
              transport.version,
              transport.bufferSizes,
              transport.namespaces,
              transport.hasRdma,
              worker.getAddress());
      registeredBlock = transport.hasRdma ? transport.context.register(block) : null;
      long handle = registeredBlock == null ? 0 : registeredBlock.handle();
      sender = new Sender(context, batch(0), batch(1), handle, request(0), request(1));
      receiver = new Receiver(context, nativeWorker, batch(2), handle, request(2));
    } catch (RuntimeException | Error e) {
      worker.close();
      transport.memory.free(block);
      throw e;
    }
  }

  private static int blockBytes(int requestBytes) {
    return 3 * BATCH_BYTES + 4 * Request.bytes(requestBytes);
  }

  private FrameBatch batch(int index) {
    return new FrameBatch(block, index * BATCH_BYTES, BATCH_BYTES);
  }

  private Request request(int index) {
    return new Request(
        block,
        3 * BATCH_BYTES + index * Request.bytes(transport.requestBytes),
        transport.requestBytes);
  }

  @Override
  public byte[] name() {
    return ownName.encode();
  }

  @Override
  public void connect(byte[] name) throws IOException {
    WorkerName peer = WorkerName.decode(name);
    ownName.checkCanTalkTo(peer);
    missesWakeUps = ownName.namespaces().losesWakeUpsFrom(peer.namespaces());
    try {
      watch = transport.watcher.watch(worker.getEventFD(), context::wakeUp);
      endpoint =
          worker.newEndpoint(
              new UcpEndpointParams()
                  .setUcpAddress(peer.address())
                  .setPeerErrorHandlingMode()
                  .setErrorHandler(
                      (failed, status, text) -> failure = Request.failure((byte) status)));
    } catch (UcxException e) {
      throw new IOException(
          "UCX "
              + transport.version
              + " cannot reach the peer ("
              + e.getMessage()
              + "). Give both sides a common transport in UCX_TLS, and interfaces that reach each"
              + " other",
          e);
    } finally {
      Reference.reachabilityFence(peer);
    }
    sender.connect(endpoint.getNativeId());
    if (ownName.hasRdma() && peer.hasRdma()) {
      oneSided = new PutsAndGets(transport.context, endpoint, request(3));
    }
  }

  @Override
  public int maxFrameBytes() {
    return BATCH_BYTES - FrameBatch.LENGTH_BYTES;
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    return sender.claim(length);
  }

  @Override
  public void commit() {
    sender.commit();
  }

  @Override
  public void commit(Registration memory, int offset, int length) {
    sender.commit((UcxContext.Memory) memory, offset, length);
  }

  @Override
  public boolean flush() throws IOException {
    if (failure != null) {
      throw failure;
    }
    return sender.flush() && (oneSided == null || !oneSided.isDue());
  }

  /** Only progress makes UCX take in messages, so emptying its queue first keeps that short. */
  @Override
  public boolean poll() throws IOException {
    boolean moved = !receiver.isPosted() && takeQueued();
    if (!moved) {
      moved = UCP.ucp_worker_progress(nativeWorker) != 0;
      moved |= receiver.take();
    }
    if (failure == null && (sender.isWaiting() || (oneSided != null && oneSided.isBusy()))) {
      moved |= pushOn();
    }
    if (moved) {
      busyArms = 0;
      napMillis = 1;
    } else if (failure != null) {
      throw failure;
    }
    return moved;
  }

  private boolean takeQueued() throws IOException {
    int taken = 0;
    while (taken < MESSAGES_PER_POLL) {
      if (!receiver.isPosted()) {
        receiver.post();
      }
      if (!receiver.take()) {
        break;
      }
      taken++;
    }
    return taken > 0;
  }

  /** A send's failure is reported only after what has arrived. */
  private boolean pushOn() {
    try {
      boolean sent = sender.isWaiting() && sender.flush();
      return (oneSided != null && oneSided.advance(context)) || sent;
    } catch (IOException e) {
      failure = e;
      return true;
    }
  }

  @Override
  public boolean arm() throws IOException {
    if (!receiver.isPosted() || failure != null || (oneSided != null && oneSided.isDue())) {
      return true;
    }
    byte status = UCP.ucp_worker_arm(nativeWorker);
    if (status != Ucp.OK && status != Ucp.BUSY) {
      throw Request.failure(status);
    }
    if (status == Ucp.OK) {
      requireNonNull(watch).arm();
      // A device need not announce what completed before it was armed, and UCX does not look.
      if (oneSided != null && UCP.ucp_worker_progress(nativeWorker) != 0) {
        return true;
      }
    } else if (busyArms < BUSY_ARMS_BEFORE_NAPS) {
      busyArms++;
      return true;
    }
    // Over shared memory, UCX has no event for a stalled peer's return, and refuses to sleep.
    if (status == Ucp.BUSY || missesWakeUps) {
      nap();
    }
    return false;
  }

  /** Has the link polled again, after a time that doubles while nothing moves. */
  private void nap() {
    if (!napping) {
      napping = true;
      Alarms.set(
          napMillis,
          () -> {
            napping = false;
            context.wakeUp();
          });
      napMillis = Math.min(2 * napMillis, LONGEST_NAP_MILLIS);
    }
  }

  @Override
  public BulkPath bulk() {
    return this;
  }

  @Override
  public @Nullable OneSidedPath oneSided() {
    return oneSided;
  }

  @Override
  public int minBytes() {
    return BATCH_BYTES / 2;
  }

  @Override
  public @Nullable Registration register(ByteBuffer memory) {
    return transport.context.register(memory);
  }

  @Override
  public void receive(Registration memory, int offset, int length) throws IOException {
    receiver.receive((UcxContext.Memory) memory, offset, length);
  }

  @Override
  public void close() {
    if (watch != null) {
      watch.close();
    }
    try {
      if (endpoint != null) {
        disconnect(endpoint);
      }
    } finally {
      if (oneSided != null) {
        oneSided.close();
      }
      worker.close();
      if (registeredBlock != null) {
        registeredBlock.close();
      }
      transport.memory.free(block);
    }
  }

  private void disconnect(UcpEndpoint connected) {
    try {
      if (failure == null) {
        sender.sayClosed();
      }
    } catch (IOException gone) {
      // Then there is nobody to tell.
    }
    receiver.cancel();
    connected.closeNonBlockingForce();
    for (int i = 0; i < POLLS_WHILE_CLOSING; i++) {
      UCP.ucp_worker_progress(nativeWorker);
    }
  }
}
