package org.jfabric.verbs;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.jfabric.natives.DescriptorWatcher;
import org.jfabric.natives.FrameBatch;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/** One peer: a queue pair for frames, one for regions' bytes, and their completion queue. */
final class VerbsLink implements Link, BulkPath {
  private static final int INLINE_BYTES = 256;
  private static final int MOST_DATA_DEPTH = 128;
  private static final int MOST_READS = 16;
  private static final int OTHER_COMPLETIONS = Messages.SEND_DEPTH + Messages.SLOTS + 1;

  /** Destroying a queue pair drops what the device has not sent yet, which takes microseconds. */
  private static final long LAST_SENDS_NANOS = 5_000_000;

  private final Device device;
  private final LinkContext context;

  /** Undoes the set-up, last step first. */
  private final Closer resources = Closer.create();

  private final WorkQueue completions;
  private final QueuePair messagePair;
  private final QueuePair dataPair;
  private final Messages messages;
  private final DataPath data;
  private final DescriptorWatcher.Watch watch;
  private final LinkName ownName;
  private @Nullable IOException failure;
  private boolean connected;

  /** Whether arming took completions that no poll has acted on. */
  private boolean collectedEarly;

  VerbsLink(VerbsTransport transport, LinkContext context) throws IOException {
    this.context = context;
    device = transport.device;
    Port port = device.route.port();
    int dataDepth = Math.min(MOST_DATA_DEPTH, port.depth() - OTHER_COMPLETIONS);
    try {
      ByteBuffer block = transport.memory.allocate(Messages.BLOCK_BYTES);
      resources.register(() -> transport.memory.free(block));
      Memory slots = device.registerOrExplain(block);
      resources.register(slots::close);
      completions = resources.register(new WorkQueue(device, dataDepth + OTHER_COMPLETIONS));
      messagePair =
          resources.register(
              new QueuePair(
                  device, completions, Messages.SEND_DEPTH, Messages.SLOTS, INLINE_BYTES));
      dataPair = resources.register(new QueuePair(device, completions, dataDepth, 1, 0));
      messagePair.initialize(0);
      dataPair.initialize(Ibv.ACCESS_REMOTE_READ | Ibv.ACCESS_REMOTE_WRITE);
      messages = new Messages(messagePair, block, slots.localKey);
      watch = transport.watcher.watch(completions.descriptor(), context::wakeUp);
      resources.register(watch::close);
    } catch (IOException | RuntimeException | Error e) {
      resources.close();
      throw e;
    }
    data = new DataPath(device, dataPair, messages);
    Port.Gid gid = device.route.gid();
    ownName =
        new LinkName(
            port.ethernet(),
            port.needsGid(),
            port.lid(),
            gid.prefix(),
            gid.suffix(),
            port.mtu(),
            Math.min(port.readsIn(), MOST_READS),
            ThreadLocalRandom.current()
                .nextInt(1 << 24), // Tells its packets from an earlier pair's.
            messagePair.number(),
            dataPair.number());
    transport.links.add(this);
    resources.register(() -> transport.links.remove(this));
  }

  @Override
  public byte[] name() {
    return ownName.encode();
  }

  @Override
  public void connect(byte[] name) throws IOException {
    LinkName peer = LinkName.decode(name);
    ownName.checkCanTalkTo(peer);
    messagePair.connect(ownName, peer, peer.messagePair());
    dataPair.connect(ownName, peer, peer.dataPair());
    connected = true;
  }

  @Override
  public int maxFrameBytes() {
    return Messages.SLOT_BYTES - FrameBatch.LENGTH_BYTES;
  }

  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    return data.isSendingPayload() ? null : messages.claim(length);
  }

  @Override
  public void commit() {
    messages.commit();
  }

  @Override
  public void commit(Registration memory, int offset, int length) {
    messages.commit();
    data.sendPayload((Memory) memory, offset, length);
  }

  @Override
  public boolean flush() throws IOException {
    if (failure != null) {
      throw failure;
    }
    data.flush();
    return messages.flush() && !data.isSendingPayload();
  }

  @Override
  public boolean poll() throws IOException {
    boolean moved = collect() || collectedEarly;
    collectedEarly = false;
    moved |= data.report(context);
    while (messages.deliverNext(context, !data.awaitsPayload())) {
      moved = true;
    }
    if (failure == null && messages.hasPeerClosed()) {
      failure = new EOFException("it closed the link");
    }
    if (failure == null && moved) {
      messages.sendNews();
      data.flush();
    } else if (failure != null && !moved) {
      throw failure;
    }
    return moved;
  }

  /** Notes the device's completions for the next poll to report; returns whether there were any. */
  @CanIgnoreReturnValue
  private boolean collect() throws IOException {
    int count = completions.poll();
    for (int i = 0; i < count; i++) {
      long id = completions.id(i);
      if (completions.status(i) != Ibv.WC_SUCCESS) {
        fail(
            "the device reports \"" + Device.VERBS.ibv_wc_status_str(completions.status(i)) + "\"");
        continue;
      }
      switch (WorkId.kind(id)) {
        case WorkId.MESSAGE_RECEIVED ->
            messages.onReceived(completions.length(i), completions.immediate(i));
        case WorkId.MESSAGES_SENT -> messages.onSent(id);
        case WorkId.PAYLOAD_RECEIVED -> data.onPayloadReceived(completions.length(i));
        case WorkId.PAYLOAD_SENT -> data.onPayloadSent();
        default -> data.onTransfersDone(id);
      }
    }
    return count > 0;
  }

  @Override
  public boolean arm() throws IOException {
    if (!collectedEarly) {
      completions.arm();
      watch.arm();
      collectedEarly = collect();
    }
    return collectedEarly || failure != null;
  }

  boolean owns(long queueOrPair) {
    return queueOrPair == completions.queue
        || queueOrPair == messagePair.pair
        || queueOrPair == dataPair.pair;
  }

  /**
   * Has the link fail, once what has arrived is handed over. The first cause stands. It may run
   * during {@link #connect}, which must therefore leave {@link #failure} alone.
   */
  void fail(String cause) {
    if (failure == null) {
      failure = new IOException(cause);
      context.wakeUp();
    }
  }

  @Override
  public BulkPath bulk() {
    return this;
  }

  @Override
  public OneSidedPath oneSided() {
    return data;
  }

  @Override
  public int minBytes() {
    return 2 * Messages.SLOT_BYTES;
  }

  @Override
  public @Nullable Registration register(ByteBuffer memory) {
    return device.register(memory, 0);
  }

  @Override
  public void receive(Registration memory, int offset, int length) throws IOException {
    data.receivePayload((Memory) memory, offset, length);
  }

  @Override
  public void close() throws IOException {
    try (resources) {
      if (connected) {
        finishSends();
      }
    }
  }

  private void finishSends() {
    long deadline = System.nanoTime() + LAST_SENDS_NANOS;
    try {
      collect();
      if (failure == null && !messages.hasPeerClosed()) {
        messages.sayClosed();
      }
      while (failure == null
          && !messages.hasPeerClosed()
          && !messagePair.isSendQueueEmpty()
          && System.nanoTime() - deadline < 0) {
        collect();
      }
    } catch (IOException broken) {
      // Then there is nobody to tell.
    }
  }
}
