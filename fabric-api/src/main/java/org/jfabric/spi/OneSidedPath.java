package org.jfabric.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A link's optional way to read and write a peer's memory with no work for the peer's processor. A
 * link that has it has a {@link BulkPath} too, whose registrations are the local memory here.
 *
 * <p>The engine has checked bounds and rights, and lets no transfer outlive its loan. A transfer
 * must not take effect before an earlier write, nor a read before an earlier read. Each is reported
 * with {@link LinkContext#onTransferDone}, in the order started; one that fails fails the link. It
 * is called from one thread at a time, as its {@link Transport} is.
 */
public interface OneSidedPath {
  /** The longest {@link Loan#ticket}. */
  int MAX_TICKET_BYTES = 448;

  /** Memory that peers can reach. */
  interface Loan {
    /** Returns what a peer needs to {@link #borrow} it, such as an address and a remote key. */
    byte[] ticket();

    /**
     * Takes the memory back. Called once, when each peer has finished with it or has had its link
     * closed. From its return on, no peer touches the memory.
     */
    void close() throws IOException;
  }

  /** A peer's loan. */
  interface Borrowed {
    /**
     * Frees what {@link #borrow} made. Not called for what is still borrowed when the link closes.
     */
    default void close() {}
  }

  /**
   * Opens all of a direct buffer to the peers of all links of this transport. Returns null for
   * memory that the device refuses, which the engine then serves itself.
   */
  @Nullable Loan lend(ByteBuffer memory, boolean readable, boolean writable) throws IOException;

  /** Takes a ticket that the peer has sent, whose length is not checked. */
  Borrowed borrow(byte[] ticket) throws IOException;

  /**
   * Starts to read 1 to {@link BulkPath#MAX_BYTES} bytes, which are there when it is reported. It
   * may wait for {@link Link#flush}. Returns false while too many transfers are under way.
   */
  boolean read(BulkPath.Registration into, int offset, Borrowed from, int remoteOffset, int length)
      throws IOException;

  /** As {@link #read}, the other way. The bytes are at the target when it is reported. */
  boolean write(BulkPath.Registration from, int offset, Borrowed into, int remoteOffset, int length)
      throws IOException;
}
