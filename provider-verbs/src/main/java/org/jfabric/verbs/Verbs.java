package org.jfabric.verbs;

import java.nio.ByteBuffer;

/**
 * libibverbs. Not an API: JNR-FFI needs it to be public. A {@code long} is a pointer, which is 0
 * after a failure that has set {@code errno}.
 */
public interface Verbs {
  String LIBRARY = "libibverbs.so.1";

  long ibv_get_device_list(int[] count);

  void ibv_free_device_list(long list);

  String ibv_get_device_name(long device);

  long ibv_open_device(long device);

  int ibv_close_device(long context);

  int ibv_query_device(long context, ByteBuffer attributes);

  int ibv_query_port(long context, int port, ByteBuffer attributes);

  long _ibv_query_gid_table(
      long context, ByteBuffer entries, long most, int flags, long entryBytes);

  long ibv_alloc_pd(long context);

  int ibv_dealloc_pd(long domain);

  long ibv_reg_mr(long domain, long address, long length, int access);

  int ibv_dereg_mr(long registration);

  long ibv_create_comp_channel(long context);

  int ibv_destroy_comp_channel(long channel);

  long ibv_create_cq(long context, int entries, long userData, long channel, int vector);

  int ibv_destroy_cq(long queue);

  int ibv_get_cq_event(long channel, long queuePointer, long userDataPointer);

  void ibv_ack_cq_events(long queue, int count);

  long ibv_create_qp(long domain, ByteBuffer attributes);

  int ibv_modify_qp(long pair, ByteBuffer attributes, int mask);

  int ibv_destroy_qp(long pair);

  int ibv_get_async_event(long context, ByteBuffer event);

  void ibv_ack_async_event(ByteBuffer event);

  String ibv_port_state_str(int state);

  String ibv_wc_status_str(int status);

  String ibv_event_type_str(int type);
}
