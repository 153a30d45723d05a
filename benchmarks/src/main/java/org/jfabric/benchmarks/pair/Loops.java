package org.jfabric.benchmarks.pair;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The loops of the C programs' {@code pair.h}. */
final class Loops {
  private static final int WINDOW = 64;
  private static final int LINE_BYTES = 64;

  /** A loop that ends often is compiled as a method, and not only while it runs. */
  private static final int STEP = 1024;

  private final Messenger messenger;
  private final boolean isClient;
  private int memoryBytes;
  private int size;
  private int stride;
  private int span;
  private int cursor;
  private float[] times = {};

  Loops(Messenger messenger, boolean isClient) {
    this.messenger = messenger;
    this.isClient = isClient;
  }

  void prepare(Order order) {
    size = order.size();
    span = order.span();
    stride = (size + LINE_BYTES - 1) & -LINE_BYTES;
    int bytes = span == 0 ? 2 * stride : span;
    if (bytes > memoryBytes) {
      memoryBytes = bytes;
      messenger.use(ByteBuffer.allocateDirect(bytes));
    }
    if (order.work() == Order.Work.TAIL && times.length != order.count()) {
      times = new float[Math.toIntExact(order.count())];
    }
  }

  @CanIgnoreReturnValue
  double run(Order order) {
    if (isClient && order.work() == Order.Work.TAIL) {
      return tail();
    }
    boolean streams = order.work() == Order.Work.STREAM;
    long start = System.nanoTime();
    for (long left = order.count(); left > 0; left -= STEP) {
      if (streams) {
        windows((int) Math.min(left, STEP));
      } else {
        roundTrips((int) Math.min(left, STEP));
      }
    }
    messenger.drain();
    return (double) (System.nanoTime() - start) / order.count() / (streams ? 1 : 2);
  }

  private double tail() {
    for (int from = 0; from < times.length; from += STEP) {
      timeRoundTrips(from, Math.min(times.length, from + STEP));
    }
    Arrays.sort(times);
    return times[times.length - 1 - times.length / 1000] / 2;
  }

  private void timeRoundTrips(int from, int to) {
    long before = System.nanoTime();
    for (int i = from; i < to; i++) {
      roundTrip();
      long after = System.nanoTime();
      times[i] = (float) (after - before);
      before = after;
    }
  }

  private void roundTrips(int count) {
    for (int i = 0; i < count; i++) {
      roundTrip();
    }
  }

  private void roundTrip() {
    messenger.receive(buffer(1), size);
    if (isClient) {
      messenger.send(buffer(0), size);
      messenger.drain();
    } else {
      messenger.drain();
      messenger.send(buffer(0), size);
    }
  }

  private void windows(int messages) {
    for (int left = messages; left > 0; left -= WINDOW) {
      if (isClient) {
        sendWindow(Math.min(left, WINDOW));
      } else {
        receiveWindow(Math.min(left, WINDOW));
      }
    }
  }

  private void sendWindow(int messages) {
    messenger.receive(stride, 1);
    for (int i = 0; i < messages; i++) {
      messenger.send(buffer(0), size);
    }
    messenger.drain();
  }

  private void receiveWindow(int messages) {
    for (int i = 0; i < messages; i++) {
      messenger.receive(buffer(1), size);
    }
    messenger.drain();
    messenger.send(0, 1);
  }

  private int buffer(int incoming) {
    if (span == 0) {
      return incoming * stride;
    }
    int offset = cursor > span - stride ? 0 : cursor;
    cursor = offset + stride;
    return offset;
  }
}
