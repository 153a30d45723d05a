package com.example.uds;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Capability;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/** Links processes on one host through Unix domain sockets. */
public final class UdsProvider implements Provider {
  @Override
  public String name() {
    return "uds";
  }

  @Override
  public int rank() {
    return 10;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(); // Neither other hosts nor a bulk path.
  }

  @Override
  public List<String> probe() throws IOException {
    try {
      SocketChannel.open(StandardProtocolFamily.UNIX).close();
      return List.of();
    } catch (UnsupportedOperationException e) {
      throw new IOException("this system has no Unix domain sockets. Use tcp", e);
    }
  }

  @Override
  public Transport open(TransportContext context) {
    return UdsLink::new; // The links share nothing.
  }
}
