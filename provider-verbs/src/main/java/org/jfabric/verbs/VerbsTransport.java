package org.jfabric.verbs;

import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jfabric.natives.DescriptorWatcher;
import org.jfabric.natives.Natives;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/** An endpoint's device. It turns the device's asynchronous events into failures. */
final class VerbsTransport implements Transport {
  private static final Verbs VERBS = Device.VERBS;

  final Device device;
  final DescriptorWatcher watcher;
  final TransportContext memory;

  /** A new link joins outside the domain's lock, once it is whole. */
  final Set<VerbsLink> links = ConcurrentHashMap.newKeySet();

  private final Closer resources = Closer.create();
  private final ByteBuffer event = Natives.struct(Ibv.AsyncEvent.SIZE);
  private final DescriptorWatcher.Watch events;
  private volatile boolean hasEvents;

  VerbsTransport(Route route, TransportContext context) throws IOException {
    memory = context;
    device = new Device(route);
    try {
      resources.register(device::close);
      watcher = new DescriptorWatcher("jfabric-verbs");
      resources.register(watcher::close);
      events =
          watcher.watch(
              device.eventDescriptor,
              () -> {
                hasEvents = true;
                context.wakeUp();
              });
    } catch (IOException | RuntimeException | Error e) {
      resources.close();
      throw e;
    }
  }

  @Override
  public Link openLink(LinkContext context) throws IOException {
    return new VerbsLink(this, context);
  }

  @Override
  public boolean setsUpLinksInParallel() {
    return true;
  }

  @Override
  public boolean poll() throws IOException {
    if (!hasEvents) {
      return false;
    }
    hasEvents = false;
    while (VERBS.ibv_get_async_event(device.context, event) == 0) {
      try {
        handle(event.getInt(Ibv.AsyncEvent.EVENT_TYPE), event.getLong(Ibv.AsyncEvent.ELEMENT));
      } finally {
        // Destroying the subject waits for this, so until now no new link can have its address.
        VERBS.ibv_ack_async_event(event);
      }
    }
    events.arm();
    return true;
  }

  private void handle(int type, long subject) throws IOException {
    String cause = device.route.port() + " reports \"" + VERBS.ibv_event_type_str(type) + "\"";
    switch (type) {
      case Ibv.EVENT_DEVICE_FATAL -> throw new IOException(cause);
      case Ibv.EVENT_PORT_ERR -> {
        if ((int) subject == device.route.port().number()) {
          links.forEach(link -> link.fail(cause));
        }
      }
      case Ibv.EVENT_CQ_ERR, Ibv.EVENT_QP_FATAL, Ibv.EVENT_QP_REQ_ERR, Ibv.EVENT_QP_ACCESS_ERR ->
          links.stream().filter(link -> link.owns(subject)).forEach(link -> link.fail(cause));
      default -> {} // News that breaks nothing, or that a failed send will follow.
    }
  }

  @Override
  public boolean arm() {
    return hasEvents;
  }

  @Override
  public void close() throws IOException {
    resources.close();
  }
}
