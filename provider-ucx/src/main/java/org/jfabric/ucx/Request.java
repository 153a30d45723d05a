package org.jfabric.ucx;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jfabric.natives.Natives;
import org.jfabric.natives.PointerCalls;

/**
 * One operation at a time, in memory of ours, so that UCX allocates nothing and calls nothing back.
 * The memory must outlive the worker.
 *
 * <pre>
 * 0                     128                   192            handle
 * | ucp_request_param_t | ucp_tag_recv_info_t | UCX's request |
 * </pre>
 */
final class Request {
  private static final int MASK = 0;
  private static final int HANDLE = 8;
  private static final int MEMORY = 64;
  private static final int INFO_LENGTH = 8;
  private static final int HAS_HANDLE = 1;
  private static final int HAS_MEMORY_TYPE = 1 << 6;
  private static final int HAS_MEMORY = 1 << 8;
  private static final int NEVER_IMMEDIATE = 1 << 16;

  private static final int INFO = 128;
  private static final int HEAD_BYTES = 192;
  private static final Ucp UCP = UcxContext.UCP;
  private static final long TAG_RECEIVE = Natives.function(Ucp.LIBRARY, "ucp_tag_recv_nbx");

  private static final long PUT = Natives.function(Ucp.LIBRARY, "ucp_put_nbx");
  private static final long GET = Natives.function(Ucp.LIBRARY, "ucp_get_nbx");

  private final ByteBuffer memory;
  private final long parameters;
  private final long handle;
  private boolean active;

  Request(ByteBuffer block, int offset, int requestBytes) {
    memory = block.slice(offset, bytes(requestBytes)).order(ByteOrder.nativeOrder());
    parameters = Natives.address(memory);
    handle = parameters + memory.capacity();
    memory.put(0, new byte[memory.capacity()]).putLong(HANDLE, handle);
  }

  static int bytes(int requestBytes) {
    return HEAD_BYTES + (requestBytes + 63 & -64);
  }

  boolean isActive() {
    return active;
  }

  /** Starts a send, which may be over at once. The memory's handle may be 0. */
  void send(long endpoint, long address, int length, long memoryHandle) throws IOException {
    prepare(0, memoryHandle);
    started(UCP.ucp_tag_send_nbx(endpoint, address, length, 0, parameters));
  }

  /** Starts to receive the next message, whatever its tag. */
  void receive(long worker, long address, int length, long memoryHandle) throws IOException {
    prepare(NEVER_IMMEDIATE, memoryHandle);
    started(PointerCalls.call(TAG_RECEIVE, worker, address, length, 0, 0, parameters));
  }

  void transfer(
      boolean isPut,
      long endpoint,
      long address,
      int length,
      long memoryHandle,
      long remoteAddress,
      long remoteKey)
      throws IOException {
    prepare(0, memoryHandle);
    started(
        PointerCalls.call(
            isPut ? PUT : GET, endpoint, address, length, remoteAddress, remoteKey, parameters));
  }

  void flush(long endpoint) throws IOException {
    memory.putInt(MASK, HAS_HANDLE);
    started(UCP.ucp_ep_flush_nbx(endpoint, parameters));
  }

  /** Returns whether no send, transfer or flush is under way. */
  boolean isSent() throws IOException {
    return !active || hasEnded(UCP.ucp_request_check_status(handle));
  }

  /** Returns the length of the message once it is there, and -1 until then. */
  int received() throws IOException {
    return hasEnded(UCP.ucp_tag_recv_request_test(handle, parameters + INFO))
        ? memory.getInt(INFO + INFO_LENGTH)
        : -1;
  }

  void cancel(long worker) {
    if (active) {
      UCP.ucp_request_cancel(worker, handle);
    }
  }

  private void prepare(int flags, long memoryHandle) {
    memory.putInt(
        MASK, HAS_HANDLE | HAS_MEMORY_TYPE | flags | (memoryHandle == 0 ? 0 : HAS_MEMORY));
    memory.putLong(MEMORY, memoryHandle);
  }

  private void started(long pointerOrStatus) throws IOException {
    if (pointerOrStatus < 0) {
      throw failure((byte) pointerOrStatus);
    }
    active = pointerOrStatus != 0;
  }

  private boolean hasEnded(byte status) throws IOException {
    active = status == Ucp.IN_PROGRESS;
    if (status < 0) {
      throw failure(status);
    }
    return !active;
  }

  static IOException failure(byte status) {
    return new IOException("UCX reports \"" + UCP.ucs_status_string(status) + "\"");
  }
}
