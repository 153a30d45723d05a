package org.jfabric.verbs;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jfabric.natives.Natives;

/** The devices that libibverbs has a driver for. */
final class DeviceList implements AutoCloseable {
  private static final Verbs VERBS = Device.VERBS;

  private final long list;
  private final Map<String, Long> byName = new TreeMap<>();

  DeviceList() {
    int[] count = {0};
    list = VERBS.ibv_get_device_list(count); // Null on a kernel with no RDMA.
    for (int i = 0; list != 0 && i < count[0]; i++) {
      long device = Natives.view(list + (long) i * Long.BYTES, Long.BYTES).getLong();
      byName.put(VERBS.ibv_get_device_name(device), device);
    }
  }

  Set<String> names() {
    return byName.keySet();
  }

  /** Returns an {@code ibv_context}, which outlives this list. */
  long open(String name) throws IOException {
    Long device = byName.get(name);
    if (device == null) {
      throw new IOException(name + " has gone. Open another endpoint");
    }
    return Errors.made(VERBS.ibv_open_device(device), "opening it");
  }

  @Override
  public void close() {
    if (list != 0) {
      VERBS.ibv_free_device_list(list);
    }
  }
}
