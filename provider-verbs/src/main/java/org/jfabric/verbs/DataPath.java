package org.jfabric.verbs;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * A link's second queue pair, which moves regions' bytes with no copy: reads and writes, and bulk
 * payloads. A payload is a send into a receive that the peer has posted for it, so neither side has
 * to open its memory to the other.
 */
final class DataPath implements OneSidedPath {
  private final Device device;
  private final QueuePair pair;
  private final Messages messages;

  /** Set from a payload's commit until it is sent; frames behind it would hold the peer's slots. */
  private @Nullable Memory sending;

  private int sendingOffset;
  private int sendingLength;
  private boolean sendPosted;
  private boolean sent;
  private int receivingLength;
  private boolean received;
  private int transfersDone;

  DataPath(Device device, QueuePair pair, Messages messages) {
    this.device = device;
    this.pair = pair;
    this.messages = messages;
  }

  boolean isSendingPayload() {
    return sending != null;
  }

  boolean awaitsPayload() {
    return receivingLength != 0;
  }

  void sendPayload(Memory memory, int offset, int length) {
    sending = memory;
    sendingOffset = offset;
    sendingLength = length;
  }

  void receivePayload(Memory memory, int offset, int length) throws IOException {
    pair.postReceive(WorkId.PAYLOAD_RECEIVED, memory.address + offset, length, memory.localKey);
    receivingLength = length;
    messages.sayClearToSend();
  }

  /** Posts the transfers that were gathered, and the payload once the peer has asked for it. */
  void flush() throws IOException {
    if (pair.staged() > 0) {
      pair.withSignal(WorkId.of(WorkId.TRANSFERS_DONE, pair.staged(), 0));
      pair.post();
    }
    if (sending != null && !sendPosted && messages.takeClearToSend()) {
      sendPosted = true;
      pair.stage(Ibv.WR_SEND, sending.address + sendingOffset, sendingLength, sending.localKey);
      pair.withSignal(WorkId.PAYLOAD_SENT);
      pair.post();
    }
  }

  void onPayloadSent() {
    pair.retireSends(1);
    sent = true;
  }

  void onPayloadReceived(int length) throws ProtocolException {
    pair.retireReceive();
    if (length != receivingLength) {
      throw new ProtocolException(
          "it sent a payload of " + length + " bytes for one of " + receivingLength);
    }
    received = true;
  }

  void onTransfersDone(long id) {
    pair.retireSends(WorkId.requests(id));
    transfersDone += WorkId.requests(id);
  }

  /** Reports what has finished, and returns whether there was anything. */
  boolean report(LinkContext context) {
    boolean any = sent || received || transfersDone > 0;
    if (sent) {
      sent = false;
      sendPosted = false;
      sending = null;
      context.onBulkSent();
    }
    if (received) {
      received = false;
      receivingLength = 0;
      context.onBulkReceived();
    }
    for (; transfersDone > 0; transfersDone--) {
      context.onTransferDone();
    }
    return any;
  }

  @Override
  public @Nullable Loan lend(ByteBuffer memory, boolean readable, boolean writable) {
    return device.register(
        memory, (readable ? Ibv.ACCESS_REMOTE_READ : 0) | (writable ? Ibv.ACCESS_REMOTE_WRITE : 0));
  }

  @Override
  public Borrowed borrow(byte[] ticket) throws IOException {
    return Memory.Remote.of(ticket);
  }

  @Override
  public boolean read(
      BulkPath.Registration into, int offset, Borrowed from, int remoteOffset, int length)
      throws IOException {
    return transfer(
        Ibv.WR_RDMA_READ, (Memory) into, offset, (Memory.Remote) from, remoteOffset, length);
  }

  @Override
  public boolean write(
      BulkPath.Registration from, int offset, Borrowed into, int remoteOffset, int length)
      throws IOException {
    return transfer(
        Ibv.WR_RDMA_WRITE, (Memory) from, offset, (Memory.Remote) into, remoteOffset, length);
  }

  private boolean transfer(
      int opcode, Memory local, int offset, Memory.Remote remote, int remoteOffset, int length)
      throws IOException {
    if (pair.sendRoom() <= 1) { // The last place is a payload's.
      return false;
    }
    pair.stage(opcode, local.address + offset, length, local.localKey);
    pair.withTarget(remote.address() + remoteOffset, remote.key());
    if (pair.staged() == QueuePair.CHAIN) {
      flush();
    }
    return true;
  }
}
