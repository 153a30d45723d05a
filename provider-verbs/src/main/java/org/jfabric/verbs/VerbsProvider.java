package org.jfabric.verbs;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.jfabric.natives.Natives;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/**
 * Reaches other hosts over InfiniBand or RoCE, with native reads and writes. Any thread may call
 * it.
 */
public final class VerbsProvider implements Provider {
  public static final Option<String> DEVICE =
      Option.ofText(
          "verbs.device", "", "RDMA device, such as mlx5_0; by default one with an active port");
  public static final Option<Integer> PORT =
      Option.ofInt("verbs.port", 0, 0, 255, "the device's port; 0 takes an active one");
  public static final Option<Integer> GID_INDEX =
      Option.ofInt(
          "verbs.gid-index",
          -1,
          -1,
          255,
          "the port's GID; -1 prefers RoCE v2 on the endpoint's interface");

  /** For {@link java.util.ServiceLoader}. */
  public VerbsProvider() {}

  @Override
  public String name() {
    return "verbs";
  }

  @Override
  public int rank() {
    return 150;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.REMOTE_HOSTS, Capability.BULK, Capability.ONE_SIDED);
  }

  @Override
  public List<Option<?>> options() {
    return List.of(DEVICE, PORT, GID_INDEX);
  }

  @Override
  public List<String> probe() throws IOException {
    loadLibrary();
    Survey survey = Survey.take();
    Route route =
        Route.choose(survey, EndpointOptions.defaults(), InetAddress.getLoopbackAddress());
    try (Device device = new Device(route)) {
      device.registerOrExplain(ByteBuffer.allocateDirect(Messages.BLOCK_BYTES)).close();
    }
    return survey.describe(route);
  }

  @Override
  public Transport open(TransportContext context) throws IOException {
    loadLibrary();
    return new VerbsTransport(
        Route.choose(Survey.take(), context.options(), context.localAddress()), context);
  }

  private static void loadLibrary() throws IOException {
    Natives.checkPlatform();
    Natives.load(Verbs.LIBRARY, "libibverbs1 ibverbs-providers");
    if (!Natives.has(Verbs.LIBRARY, "_ibv_query_gid_table")) {
      throw new IOException(Verbs.LIBRARY + " is too old. Install rdma-core 32 or later");
    }
  }
}
