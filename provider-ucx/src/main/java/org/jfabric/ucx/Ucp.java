package org.jfabric.ucx;

import java.nio.ByteBuffer;
import jnr.ffi.annotations.IgnoreError;

/**
 * The calls that jucx lacks or makes with garbage. Not an API: JNR-FFI needs it to be public. A
 * {@code byte} is a {@code ucs_status_t}.
 */
@IgnoreError
public interface Ucp {
  String LIBRARY = "libucp.so.0";
  byte OK = 0;
  byte IN_PROGRESS = 1;
  byte BUSY = -15;

  /** What every release has. */
  interface Version {
    void ucp_get_version(int[] major, int[] minor, int[] patch);
  }

  byte ucp_context_query(long context, ByteBuffer attributes);

  void ucp_context_print_info(long context, long stream);

  void ucp_ep_print_info(long endpoint, long stream);

  byte ucp_rkey_pack(long context, long memory, long keyPointer, long lengthPointer);

  void ucp_rkey_buffer_release(long key);

  long ucp_ep_flush_nbx(long endpoint, long parameters);

  int ucp_worker_progress(long worker);

  byte ucp_worker_arm(long worker);

  long ucp_tag_send_nbx(long endpoint, long address, long length, long tag, long parameters);

  byte ucp_tag_recv_request_test(long request, long info);

  byte ucp_request_check_status(long request);

  void ucp_request_cancel(long worker, long request);

  String ucs_status_string(byte status);
}
