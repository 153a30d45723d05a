package org.jfabric.verbs;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/**
 * An active port, with what its device allows.
 *
 * @param mtu an {@code ibv_mtu}
 * @param depth the most work requests in a queue, and completions in one
 * @param readsOut the most reads that a queue pair may have asked for; {@code readsIn}, be serving
 */
record Port(
    String device,
    int number,
    boolean ethernet,
    int lid,
    boolean needsGid,
    int mtu,
    int depth,
    int readsOut,
    int readsIn,
    List<Gid> gids) {
  /** An entry of a port's table. The interface's index is 0 if it has none. */
  record Gid(int index, long prefix, long suffix, boolean roceV2, int interfaceIndex) {
    /** Returns it as an IP address, which on RoCE v2 it is. */
    InetAddress address() {
      try {
        return InetAddress.getByAddress(
            Bytes.concat(Longs.toByteArray(prefix), Longs.toByteArray(suffix)));
      } catch (UnknownHostException impossible) {
        throw new AssertionError(impossible);
      }
    }
  }

  @Override
  public String toString() {
    return device + " port " + number;
  }
}
