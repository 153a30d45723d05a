package org.jfabric.verbs;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Longs;
import java.io.Closeable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jfabric.natives.Natives;
import org.jfabric.natives.PointerCalls;

/** A reliable-connected queue pair: its set-up, and its posts, which make no garbage. */
final class QueuePair implements Closeable {
  /** The most sends that are posted with one call. */
  static final int CHAIN = 16;

  private static final Verbs VERBS = Device.VERBS;

  /** 4.096 us times 2 to this power, tried 7 times: a silent peer is given up in about 4 s. */
  private static final byte ACK_TIMEOUT = 17;

  /** With 7, Soft-RoCE never gives up. */
  private static final byte RETRIES = 6;

  private static final byte NOT_READY_TIMER = 12;
  private static final byte HOP_LIMIT = 64;
  private static final int LEAST_INLINE_BYTES = 32;
  private static final int SEND_BYTES = Ibv.SendWr.SIZE + Ibv.Sge.SIZE;
  private static final int RECEIVE = CHAIN * SEND_BYTES;
  private static final int RECEIVE_SGE = RECEIVE + Ibv.RecvWr.SIZE;
  private static final int REJECTED = RECEIVE_SGE + Ibv.Sge.SIZE;

  final long pair;
  final int inlineBytes;
  private final Device device;

  /** The sends, each with its SGE; a receive with its SGE; the pointer to a rejected request. */
  private final ByteBuffer requests = Natives.struct(REJECTED + Long.BYTES);

  private final long address = Natives.address(requests);
  private final int sendDepth;
  private final int receiveDepth;
  private int chained;
  private int sends;
  private int receives;

  QueuePair(
      Device device, WorkQueue completions, int sendDepth, int receiveDepth, int wantedInlineBytes)
      throws IOException {
    this.device = device;
    this.sendDepth = sendDepth;
    this.receiveDepth = receiveDepth;
    ByteBuffer attributes = Natives.struct(Ibv.QpInitAttr.SIZE);
    long made;
    int inline = wantedInlineBytes;
    // The only way to learn how much a device can inline is to ask for less until it agrees.
    while (true) {
      attributes
          .putLong(Ibv.QpInitAttr.SEND_CQ, completions.queue)
          .putLong(Ibv.QpInitAttr.RECV_CQ, completions.queue)
          .putInt(Ibv.QpInitAttr.CAP__MAX_SEND_WR, sendDepth)
          .putInt(Ibv.QpInitAttr.CAP__MAX_RECV_WR, receiveDepth)
          .putInt(Ibv.QpInitAttr.CAP__MAX_SEND_SGE, 1)
          .putInt(Ibv.QpInitAttr.CAP__MAX_RECV_SGE, 1)
          .putInt(Ibv.QpInitAttr.CAP__MAX_INLINE_DATA, inline)
          .putInt(Ibv.QpInitAttr.QP_TYPE, Ibv.QPT_RC);
      made = VERBS.ibv_create_qp(device.domain, attributes);
      if (made != 0 || inline == 0) {
        break;
      }
      inline = inline > LEAST_INLINE_BYTES ? inline / 2 : 0;
    }
    pair = Errors.made(made, "making a queue pair");
    inlineBytes = attributes.getInt(Ibv.QpInitAttr.CAP__MAX_INLINE_DATA);
  }

  int number() {
    return Natives.view(pair, Ibv.Qp.SIZE).getInt(Ibv.Qp.QP_NUM);
  }

  /** From here on it takes receives. */
  void initialize(int remoteAccess) throws IOException {
    modify(
        state(Ibv.QPS_INIT)
            .put(Ibv.QpAttr.PORT_NUM, (byte) device.route.port().number())
            .putInt(Ibv.QpAttr.QP_ACCESS_FLAGS, remoteAccess),
        Ibv.QP_PKEY_INDEX | Ibv.QP_PORT | Ibv.QP_ACCESS_FLAGS);
  }

  void connect(LinkName own, LinkName peer, int peerNumber) throws IOException {
    Port port = device.route.port();
    ByteBuffer receiving =
        state(Ibv.QPS_RTR)
            .putInt(Ibv.QpAttr.PATH_MTU, Math.min(own.mtu(), peer.mtu()))
            .putInt(Ibv.QpAttr.DEST_QP_NUM, peerNumber)
            .putInt(Ibv.QpAttr.RQ_PSN, peer.firstPacket())
            .put(Ibv.QpAttr.MAX_DEST_RD_ATOMIC, (byte) own.readsIn())
            .put(Ibv.QpAttr.MIN_RNR_TIMER, NOT_READY_TIMER)
            .putShort(Ibv.QpAttr.AH_ATTR__DLID, (short) peer.lid())
            .put(Ibv.QpAttr.AH_ATTR__PORT_NUM, (byte) port.number());
    if (own.needsGidTo(peer)) {
      receiving
          .put(Ibv.QpAttr.AH_ATTR__IS_GLOBAL, (byte) 1)
          .put(Ibv.QpAttr.AH_ATTR__GRH__DGID, Longs.toByteArray(peer.gidPrefix()))
          .put(Ibv.QpAttr.AH_ATTR__GRH__DGID + Long.BYTES, Longs.toByteArray(peer.gidSuffix()))
          .put(Ibv.QpAttr.AH_ATTR__GRH__SGID_INDEX, (byte) device.route.gid().index())
          .put(Ibv.QpAttr.AH_ATTR__GRH__HOP_LIMIT, HOP_LIMIT);
    }
    modify(
        receiving,
        Ibv.QP_AV
            | Ibv.QP_PATH_MTU
            | Ibv.QP_DEST_QPN
            | Ibv.QP_RQ_PSN
            | Ibv.QP_MAX_DEST_RD_ATOMIC
            | Ibv.QP_MIN_RNR_TIMER);
    modify(
        state(Ibv.QPS_RTS)
            .putInt(Ibv.QpAttr.SQ_PSN, own.firstPacket())
            .put(Ibv.QpAttr.TIMEOUT, ACK_TIMEOUT)
            .put(Ibv.QpAttr.RETRY_CNT, RETRIES)
            .put(Ibv.QpAttr.RNR_RETRY, RETRIES)
            .put(
                Ibv.QpAttr.MAX_RD_ATOMIC,
                (byte) Math.min(Math.min(port.readsOut(), peer.readsIn()), Byte.MAX_VALUE)),
        Ibv.QP_SQ_PSN
            | Ibv.QP_TIMEOUT
            | Ibv.QP_RETRY_CNT
            | Ibv.QP_RNR_RETRY
            | Ibv.QP_MAX_QP_RD_ATOMIC);
  }

  /** Returns the sends that may still be staged. Some devices forgive an overrun; others do not. */
  int sendRoom() {
    return sendDepth - sends;
  }

  boolean isSendQueueEmpty() {
    return sends == 0;
  }

  int staged() {
    return chained;
  }

  /** Adds an unsignalled send to the next {@link #post}. */
  void stage(int opcode, long from, int length, int localKey) {
    checkState(sends++ < sendDepth && chained < CHAIN, "A send queue was about to overrun.");
    int at = chained++ * SEND_BYTES;
    if (at > 0) {
      requests.putLong(at - SEND_BYTES + Ibv.SendWr.NEXT, address + at);
    }
    boolean inline = length > 0 && length <= inlineBytes && opcode != Ibv.WR_RDMA_READ;
    requests
        .putLong(at + Ibv.SendWr.NEXT, 0)
        .putLong(at + Ibv.SendWr.SG_LIST, address + at + Ibv.SendWr.SIZE)
        .putInt(at + Ibv.SendWr.NUM_SGE, length == 0 ? 0 : 1) // To some, a length of 0 is 2 GiB.
        .putInt(at + Ibv.SendWr.OPCODE, opcode)
        .putInt(at + Ibv.SendWr.SEND_FLAGS, inline ? Ibv.SEND_INLINE : 0);
    putSge(at + Ibv.SendWr.SIZE, from, length, localKey);
  }

  void withImmediate(int value) {
    requests.putInt(last() + Ibv.SendWr.IMM_DATA, value);
  }

  void withTarget(long remoteAddress, int remoteKey) {
    requests
        .putLong(last() + Ibv.SendWr.WR__RDMA__REMOTE_ADDR, remoteAddress)
        .putInt(last() + Ibv.SendWr.WR__RDMA__RKEY, remoteKey);
  }

  /** Has the last staged send complete with this id, for itself and the unsignalled before it. */
  void withSignal(long id) {
    int flags = last() + Ibv.SendWr.SEND_FLAGS;
    requests
        .putLong(last() + Ibv.SendWr.WR_ID, id)
        .putInt(flags, requests.getInt(flags) | Ibv.SEND_SIGNALED);
  }

  void post() throws IOException {
    chained = 0;
    Errors.check(
        (int) PointerCalls.call(device.postSend, pair, address, address + REJECTED),
        "posting a send");
  }

  void postReceive(long id, long into, int length, int localKey) throws IOException {
    checkState(receives++ < receiveDepth, "A receive queue was about to overrun.");
    requests
        .putLong(RECEIVE + Ibv.RecvWr.WR_ID, id)
        .putLong(RECEIVE + Ibv.RecvWr.SG_LIST, address + RECEIVE_SGE)
        .putInt(RECEIVE + Ibv.RecvWr.NUM_SGE, 1);
    putSge(RECEIVE_SGE, into, length, localKey);
    Errors.check(
        (int) PointerCalls.call(device.postReceive, pair, address + RECEIVE, address + REJECTED),
        "posting a receive");
  }

  void retireSends(int count) {
    sends -= count;
  }

  void retireReceive() {
    receives--;
  }

  /** From its return on, the device touches no memory for this pair. */
  @Override
  public void close() throws IOException {
    Errors.check(VERBS.ibv_destroy_qp(pair), "destroying a queue pair");
  }

  private int last() {
    return (chained - 1) * SEND_BYTES;
  }

  private void putSge(int at, long memory, int length, int localKey) {
    requests
        .putLong(at + Ibv.Sge.ADDR, memory)
        .putInt(at + Ibv.Sge.LENGTH, length)
        .putInt(at + Ibv.Sge.LKEY, localKey);
  }

  private static ByteBuffer state(int state) {
    return Natives.struct(Ibv.QpAttr.SIZE).putInt(Ibv.QpAttr.QP_STATE, state);
  }

  private void modify(ByteBuffer attributes, int mask) throws IOException {
    try {
      Errors.check(
          VERBS.ibv_modify_qp(pair, attributes, Ibv.QP_STATE | mask),
          "connecting through " + device.route);
    } finally {
      Reference.reachabilityFence(attributes);
    }
  }
}
