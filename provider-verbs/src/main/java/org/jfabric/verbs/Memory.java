package org.jfabric.verbs;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jfabric.natives.Natives;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.OneSidedPath;

/** Registered memory. Peers can reach it only if it was registered as a loan. */
final class Memory implements BulkPath.Registration, OneSidedPath.Loan {
  private static final int TICKET_BYTES = Long.BYTES + Integer.BYTES;

  /** A peer's memory. */
  record Remote(long address, int key) implements OneSidedPath.Borrowed {
    static Remote of(byte[] ticket) throws ProtocolException {
      if (ticket.length != TICKET_BYTES) {
        throw new ProtocolException("it sent a ticket of " + ticket.length + " bytes");
      }
      ByteBuffer fields = ByteBuffer.wrap(ticket);
      return new Remote(fields.getLong(), fields.getInt());
    }
  }

  final long address;
  final int localKey;
  private final int remoteKey;
  private final long registration;

  Memory(long domain, ByteBuffer memory, int access) throws IOException {
    address = Natives.address(memory);
    registration =
        Errors.made(
            Device.VERBS.ibv_reg_mr(domain, address, memory.capacity(), access),
            "registering " + memory.capacity() + " bytes");
    ByteBuffer fields = Natives.view(registration, Ibv.Mr.SIZE);
    localKey = fields.getInt(Ibv.Mr.LKEY);
    remoteKey = fields.getInt(Ibv.Mr.RKEY);
  }

  @Override
  public byte[] ticket() {
    return ByteBuffer.allocate(TICKET_BYTES).putLong(address).putInt(remoteKey).array();
  }

  @Override
  public void close() throws IOException {
    Errors.check(Device.VERBS.ibv_dereg_mr(registration), "deregistering memory");
  }
}
