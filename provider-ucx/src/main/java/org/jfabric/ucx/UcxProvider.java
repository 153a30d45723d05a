package org.jfabric.ucx;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/** Reaches any host over what UCX chooses: shared memory, tcp or RDMA. Any thread may call it. */
public final class UcxProvider implements Provider {
  /** For {@link java.util.ServiceLoader}. */
  public UcxProvider() {}

  @Override
  public String name() {
    return "ucx";
  }

  @Override
  public int rank() {
    return 30;
  }

  @Override
  public Set<Capability> capabilities() {
    return UcxLibrary.usesRdmaEverywhere()
        ? Set.of(Capability.REMOTE_HOSTS, Capability.BULK, Capability.ONE_SIDED)
        : Set.of(Capability.REMOTE_HOSTS, Capability.BULK);
  }

  @Override
  public List<String> probe() throws IOException {
    return UcxLibrary.load().description();
  }

  @Override
  public Transport open(TransportContext context) throws IOException {
    return new UcxTransport(UcxLibrary.load().version(), context);
  }
}
