package org.jfabric.benchmarks.pair;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import org.openucx.jucx.UcxUtils;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpEndpoint;
import org.openucx.jucx.ucp.UcpEndpointParams;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpRequest;
import org.openucx.jucx.ucp.UcpRequestParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/**
 * jucx alone: tagged messages on one worker, with no error handling. UCX_TLS chooses the medium.
 */
final class OnJucx implements Messenger {
  private static final int TAG = 7;

  private final UcpWorker worker =
      new UcpContext(new UcpParams().requestTagFeature()).newWorker(new UcpWorkerParams());
  private final Deque<UcpRequest> outstanding = new ArrayDeque<>();

  /** UCX 1.13 refuses jucx's number for memory of unknown type. */
  private final UcpRequestParams hostMemory = new UcpRequestParams().setMemoryType(0);

  private final UcpEndpoint endpoint;

  /** UCX has only their addresses, which would not keep them from the collector. */
  private final List<ByteBuffer> inUse = new ArrayList<>();

  private long base;

  OnJucx(OtherSide other) throws IOException {
    byte[] address =
        Base64.getDecoder()
            .decode(
                other.swap(
                    UTF_8.decode(Base64.getEncoder().encode(worker.getAddress())).toString()));
    endpoint =
        worker.newEndpoint(
            new UcpEndpointParams()
                .setUcpAddress(ByteBuffer.allocateDirect(address.length).put(0, address)));
  }

  @Override
  public void use(ByteBuffer memory) {
    inUse.add(memory);
    base = UcxUtils.getAddress(Iterables.getLast(inUse));
  }

  @Override
  public void send(int offset, int size) {
    outstanding.add(endpoint.sendTaggedNonBlocking(base + offset, size, TAG, null, hostMemory));
  }

  @Override
  public void receive(int offset, int size) {
    outstanding.add(worker.recvTaggedNonBlocking(base + offset, size, TAG, -1, null, hostMemory));
  }

  @Override
  public void drain() {
    try {
      while (!outstanding.isEmpty()) {
        worker.progressRequest(outstanding.remove());
      }
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
