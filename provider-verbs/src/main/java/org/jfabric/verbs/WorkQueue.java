package org.jfabric.verbs;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.natives.Natives;
import org.jfabric.natives.PointerCalls;

/** One link's completion queue, with the channel on which it is waited for. */
final class WorkQueue implements Closeable {
  private static final Verbs VERBS = Device.VERBS;
  static final int BATCH = 16;

  private static final int EVENT = BATCH * Ibv.Wc.SIZE;

  final long queue;
  private final Device device;
  private final long channel;

  /** A batch of completions, and then the two pointers of an event. */
  private final ByteBuffer entries = Natives.struct(EVENT + 2 * Long.BYTES);

  private final long address = Natives.address(entries);

  /** With room for every work request of its queue pairs, it cannot overflow. */
  WorkQueue(Device device, int capacity) throws IOException {
    this.device = device;
    channel =
        Errors.made(VERBS.ibv_create_comp_channel(device.context), "making a completion channel");
    try {
      queue =
          Errors.made(
              VERBS.ibv_create_cq(device.context, capacity, 0, channel, 0),
              "making a completion queue");
    } catch (IOException e) {
      VERBS.ibv_destroy_comp_channel(channel);
      throw e;
    }
  }

  int descriptor() {
    return Natives.nonBlocking(
        Natives.view(channel, Ibv.CompChannel.SIZE).getInt(Ibv.CompChannel.FD));
  }

  /** Fetches up to a batch, for the accessors, and returns the count. */
  int poll() throws IOException {
    int count = (int) PointerCalls.call(device.pollQueue, queue, BATCH, address);
    if (count < 0) {
      throw new IOException("the device's completion queue has failed");
    }
    return count;
  }

  int status(int index) {
    return entries.getInt(index * Ibv.Wc.SIZE + Ibv.Wc.STATUS);
  }

  long id(int index) {
    return entries.getLong(index * Ibv.Wc.SIZE + Ibv.Wc.WR_ID);
  }

  int length(int index) {
    return entries.getInt(index * Ibv.Wc.SIZE + Ibv.Wc.BYTE_LEN);
  }

  int immediate(int index) {
    int at = index * Ibv.Wc.SIZE;
    return (entries.getInt(at + Ibv.Wc.WC_FLAGS) & Ibv.WC_WITH_IMM) == 0
        ? 0
        : entries.getInt(at + Ibv.Wc.IMM_DATA);
  }

  /** Has the next completion make the descriptor readable. Those before it do not. */
  void arm() throws IOException {
    while (VERBS.ibv_get_cq_event(channel, address + EVENT, address + EVENT + Long.BYTES) == 0) {
      VERBS.ibv_ack_cq_events(queue, 1);
    }
    Errors.check(
        (int) PointerCalls.call(device.requestNotification, queue, 0), "arming a completion queue");
  }

  @Override
  public void close() {
    VERBS.ibv_destroy_cq(queue);
    VERBS.ibv_destroy_comp_channel(channel);
  }
}
