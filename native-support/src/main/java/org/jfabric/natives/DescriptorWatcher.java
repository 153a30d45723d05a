package org.jfabric.natives;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jfabric.spi.ServiceThread;

/**
 * A thread that waits on native descriptors, which a Java selector cannot. Any thread may add a
 * watch, and each watch is for one thread at a time. The actions run on the watcher's own.
 */
public final class DescriptorWatcher implements AutoCloseable {
  private static final Libc LIBC = Libc.CALLS;

  private static final int CLOSE_ON_EXEC = 0x80000;
  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int MODIFY = 3;
  private static final int READABLE_ONCE = 1 | 1 << 30;

  /** An {@code epoll_event} is packed: events, then data. */
  private static final int EVENT_BYTES = 12;

  private static final int EVENT_DATA = 4;
  private static final int EVENTS_PER_WAIT = 64;
  private static final int INTERRUPTED = 4;

  /** One descriptor. Close it before the descriptor. */
  public final class Watch implements AutoCloseable {
    private final int descriptor;
    private final Runnable onReadable;

    /** Its own, so that no other thread's call can change it. */
    private final ByteBuffer event = Natives.struct(EVENT_BYTES);

    private final long eventAddress = Natives.address(event);
    private volatile boolean armed = true;

    private Watch(int descriptor, Runnable onReadable) {
      this.descriptor = descriptor;
      this.onReadable = onReadable;
      event.putInt(0, READABLE_ONCE).putInt(EVENT_DATA, descriptor);
    }

    /** Has the action run once more, when the descriptor is or becomes readable. */
    public void arm() throws IOException {
      if (!armed) {
        armed = true;
        check(control(MODIFY));
      }
    }

    @Override
    public void close() {
      watches.remove(descriptor);
      control(DELETE);
    }

    @CanIgnoreReturnValue
    private int control(int operation) {
      return LIBC.epoll_ctl(epoll, operation, descriptor, eventAddress);
    }
  }

  private final Map<Integer, Watch> watches = new ConcurrentHashMap<>();
  private final ByteBuffer events = Natives.struct(EVENTS_PER_WAIT * EVENT_BYTES);
  private final long eventsAddress = Natives.address(events);
  private final Thread thread;
  private final int epoll;
  private final int stop;
  private volatile boolean closed;

  /** The events that have not been handled. One does not come again, so it outlasts a failure. */
  private int pending;

  public DescriptorWatcher(String threadName) throws IOException {

    epoll = check(LIBC.epoll_create1(CLOSE_ON_EXEC));
    stop = LIBC.eventfd(0, CLOSE_ON_EXEC);
    try {
      watch(check(stop), () -> {});
      thread =
          ServiceThread.start(
              threadName,
              this::turn,
              cause ->
                  System.getLogger("org.jfabric")
                      .log(Level.ERROR, threadName + " failed, and goes on.", cause));
    } catch (IOException | Error e) {
      closeDescriptors();
      throw e;
    }
  }

  /** Returns a watch that is armed. */
  @CanIgnoreReturnValue
  public Watch watch(int descriptor, Runnable onReadable) throws IOException {
    Watch watch = new Watch(descriptor, onReadable);
    watches.put(descriptor, watch);
    check(watch.control(ADD));
    return watch;
  }

  @Override
  public void close() {
    closed = true;
    LIBC.eventfd_write(stop, 1);
    Uninterruptibles.joinUninterruptibly(thread);
    closeDescriptors();
  }

  private void closeDescriptors() {
    LIBC.close(stop);
    LIBC.close(epoll);
  }

  private boolean turn() throws IOException {
    if (closed) {
      return false;
    }
    if (pending == 0) {
      int count = LIBC.epoll_wait(epoll, eventsAddress, EVENTS_PER_WAIT, -1);
      pending = count < 0 && Natives.errno() == INTERRUPTED ? 0 : check(count);
    }
    for (; pending > 0; pending--) {
      Watch watch = watches.get(events.getInt((pending - 1) * EVENT_BYTES + EVENT_DATA));
      if (watch != null) {
        watch.armed = false;
        watch.onReadable.run();
      }
    }
    return true;
  }

  @CanIgnoreReturnValue
  private static int check(int result) throws IOException {
    if (result < 0) {
      throw new IOException(
          "a descriptor cannot be watched ("
              + LIBC.strerror(Natives.errno())
              + "). Raise the limit on open files (ulimit -n)");
    }
    return result;
  }
}
