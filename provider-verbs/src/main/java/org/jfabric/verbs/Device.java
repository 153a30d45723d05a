package org.jfabric.verbs;

import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import org.jfabric.natives.Natives;
import org.jspecify.annotations.Nullable;

/** An open device with its protection domain. Close what was made on it first. */
final class Device implements AutoCloseable {
  static final Verbs VERBS = Natives.bind(Verbs.class, Verbs.LIBRARY);
  private static final Logger LOG = System.getLogger("org.jfabric");

  final Route route;
  final long context;
  final long domain;
  final int eventDescriptor;

  // The header's inline functions call through these.
  final long pollQueue;
  final long requestNotification;
  final long postSend;
  final long postReceive;

  private boolean warned;

  Device(Route route) throws IOException {
    this.route = route;
    try (DeviceList devices = new DeviceList()) {
      context = devices.open(route.port().device());
    }
    try {
      domain = Errors.made(VERBS.ibv_alloc_pd(context), "making a protection domain");
    } catch (IOException e) {
      VERBS.ibv_close_device(context);
      throw e;
    }
    ByteBuffer fields = Natives.view(context, Ibv.Context.SIZE);
    pollQueue = fields.getLong(Ibv.Context.OPS__POLL_CQ);
    requestNotification = fields.getLong(Ibv.Context.OPS__REQ_NOTIFY_CQ);
    postSend = fields.getLong(Ibv.Context.OPS__POST_SEND);
    postReceive = fields.getLong(Ibv.Context.OPS__POST_RECV);
    eventDescriptor = Natives.nonBlocking(fields.getInt(Ibv.Context.ASYNC_FD));
  }

  /** Registers a link's own buffers, which it cannot do without. */
  Memory registerOrExplain(ByteBuffer memory) throws IOException {
    return new Memory(domain, memory, Ibv.ACCESS_LOCAL_WRITE);
  }

  /** Registers a region's memory, or returns null for the engine to copy it. */
  @Nullable Memory register(ByteBuffer memory, int remoteAccess) {
    try {
      return new Memory(
          domain, memory, remoteAccess | (memory.isReadOnly() ? 0 : Ibv.ACCESS_LOCAL_WRITE));
    } catch (IOException refused) {
      // Kernels refuse many mapped files, and nothing can be done about that.
      boolean isNews = !warned && refused instanceof Errors.PastLockLimit;
      warned |= isNews;
      LOG.log(
          isNews ? Level.WARNING : Level.DEBUG,
          () -> "A region's bytes are copied, which is slower: " + refused.getMessage() + ".");
      return null;
    }
  }

  @Override
  public void close() {
    VERBS.ibv_dealloc_pd(domain);
    VERBS.ibv_close_device(context);
  }
}
