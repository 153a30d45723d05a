package org.jfabric.verbs;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.natives.Natives;
import org.jfabric.spi.BulkPath;

/** This host's usable ports, and why each other device or port is passed over. */
record Survey(List<Port> ports, List<String> passedOver) {
  /** Less would not hold a link's fixed queues. */
  private static final int LEAST_DEPTH = 64;

  static Survey take() throws IOException {
    Survey survey = new Survey(new ArrayList<>(), new ArrayList<>());
    try (DeviceList devices = new DeviceList()) {
      for (String name : devices.names()) {
        try {
          survey.add(name, devices.open(name));
        } catch (IOException e) {
          survey.passedOver.add(name + ": " + e.getMessage());
        }
      }
    }
    return survey;
  }

  /** Returns a line for each port. */
  List<String> describe(Route chosen) {
    return Stream.concat(
            ports.stream()
                .map(
                    port ->
                        port.equals(chosen.port())
                            ? chosen + ": the default"
                            : port
                                + ": active, and taken by an endpoint on its interface or with the"
                                + " option "
                                + VerbsProvider.DEVICE),
            passedOver.stream().map(why -> "passed over " + why))
        .toList();
  }

  private void add(String name, long context) throws IOException {
    try {
      ByteBuffer device = Natives.struct(Ibv.DeviceAttr.SIZE);
      Errors.check(Device.VERBS.ibv_query_device(context, device), "asking for its limits");
      List<ByteBuffer> states = new ArrayList<>();
      for (int number = 1;
          number <= Byte.toUnsignedInt(device.get(Ibv.DeviceAttr.PHYS_PORT_CNT));
          number++) {
        states.add(Natives.struct(Ibv.PortAttr.SIZE));
        Errors.check(
            Device.VERBS.ibv_query_port(context, number, states.get(number - 1)),
            "asking for its ports");
      }
      ByteBuffer gids =
          gidTable(
              context,
              states.stream().mapToInt(port -> port.getInt(Ibv.PortAttr.GID_TBL_LEN)).sum());
      for (int number = 1; number <= states.size(); number++) {
        ByteBuffer state = states.get(number - 1);
        Port port = port(name, number, device, state, gidsOf(number, gids));
        String flaw = flaw(port, state);
        if (flaw.isEmpty()) {
          ports.add(port);
        } else {
          passedOver.add(port + ": " + flaw);
        }
      }
    } finally {
      Device.VERBS.ibv_close_device(context);
    }
  }

  private static Port port(
      String name, int number, ByteBuffer device, ByteBuffer state, List<Port.Gid> gids) {
    boolean ethernet = state.get(Ibv.PortAttr.LINK_LAYER) == Ibv.LINK_LAYER_ETHERNET;
    return new Port(
        name,
        number,
        ethernet,
        Short.toUnsignedInt(state.getShort(Ibv.PortAttr.LID)),
        ethernet || (state.get(Ibv.PortAttr.FLAGS) & Ibv.QPF_GRH_REQUIRED) != 0,
        state.getInt(Ibv.PortAttr.ACTIVE_MTU),
        Math.min(device.getInt(Ibv.DeviceAttr.MAX_QP_WR), device.getInt(Ibv.DeviceAttr.MAX_CQE)),
        device.getInt(Ibv.DeviceAttr.MAX_QP_INIT_RD_ATOM),
        device.getInt(Ibv.DeviceAttr.MAX_QP_RD_ATOM),
        gids);
  }

  private static String flaw(Port port, ByteBuffer state) {
    if (state.getInt(Ibv.PortAttr.STATE) != Ibv.PORT_ACTIVE) {
      return "it is "
          + Device.VERBS.ibv_port_state_str(state.getInt(Ibv.PortAttr.STATE))
          + (port.ethernet()
              ? ". Bring its interface up"
              : ". Check its cable and the subnet manager");
    }
    if (port.gids().isEmpty()) {
      return "it has no GID here. Give its interface an IP address in this network namespace";
    }
    if (Integer.toUnsignedLong(state.getInt(Ibv.PortAttr.MAX_MSG_SZ)) < BulkPath.MAX_BYTES
        || port.depth() < LEAST_DEPTH
        || port.readsOut() < 1
        || port.readsIn() < 1) {
      return "it lacks messages of 1 MiB, queues of "
          + LEAST_DEPTH
          + " or RDMA reads. Use the ucx or tcp provider";
    }
    return "";
  }

  private static ByteBuffer gidTable(long context, int most) throws IOException {
    ByteBuffer table = Natives.struct(Math.max(1, most) * Ibv.GidEntry.SIZE);
    int count =
        most == 0
            ? 0
            : (int) Device.VERBS._ibv_query_gid_table(context, table, most, 0, Ibv.GidEntry.SIZE);
    Errors.check(Math.max(0, -count), "asking for its GIDs");
    return table.limit(count * Ibv.GidEntry.SIZE);
  }

  private static List<Port.Gid> gidsOf(int port, ByteBuffer table) {
    ByteBuffer bigEndian = table.duplicate();
    return IntStream.iterate(0, at -> at < table.limit(), at -> at + Ibv.GidEntry.SIZE)
        .filter(at -> table.getInt(at + Ibv.GidEntry.PORT_NUM) == port)
        .mapToObj(
            at ->
                new Port.Gid(
                    table.getInt(at + Ibv.GidEntry.GID_INDEX),
                    bigEndian.getLong(at + Ibv.GidEntry.GID),
                    bigEndian.getLong(at + Ibv.GidEntry.GID + Long.BYTES),
                    table.getInt(at + Ibv.GidEntry.GID_TYPE) == Ibv.GID_TYPE_ROCE_V2,
                    table.getInt(at + Ibv.GidEntry.NDEV_IFINDEX)))
        .filter(gid -> gid.index() <= 0xff) // An address has one byte for it.
        .toList();
  }
}
