package org.jfabric.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.Locale;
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
 * The work of {@code jfabric perf} on jucx alone, with tagged messages and no error handling. It
 * starts its own second process, and prints one figure: {@code RawJucx lat|rate|bw SIZE COUNT}.
 */
public final class RawJucx {
  private static final int WINDOW = 64;
  private static final int TAG = 7;
  private static final Duration WARM_UP = Duration.ofSeconds(3);

  private final UcpWorker worker =
      new UcpContext(new UcpParams().requestTagFeature()).newWorker(new UcpWorkerParams());
  private final Deque<UcpRequest> outstanding = new ArrayDeque<>();

  /** UCX 1.13 refuses jucx's number for memory of unknown type. */
  private final UcpRequestParams hostMemory = new UcpRequestParams().setMemoryType(0);

  private final boolean isServer;
  private final int size;
  private final ByteBuffer buffers;
  private final long out;
  private final long in;
  private final UcpEndpoint endpoint;

  private RawJucx(boolean isServer, int size, BufferedReader from, PrintStream to)
      throws IOException {
    this.isServer = isServer;
    this.size = size;
    buffers = ByteBuffer.allocateDirect(2 * size + WINDOW);
    out = UcxUtils.getAddress(buffers);
    in = out + size + WINDOW;
    to.println(UTF_8.decode(Base64.getEncoder().encode(worker.getAddress())));
    to.flush();
    byte[] address = Base64.getDecoder().decode(from.readLine());
    endpoint =
        worker.newEndpoint(
            new UcpEndpointParams()
                .setUcpAddress(ByteBuffer.allocateDirect(address.length).put(0, address)));
  }

  public static void main(String[] args) throws Exception {
    boolean isServer = args.length > 3;
    boolean isLatency = args[0].equals("lat");
    int size = Integer.parseInt(args[1]);
    long count = Long.parseLong(args[2]) / WINDOW * WINDOW;
    Process server = isServer ? null : startServer(args);
    BufferedReader from =
        new BufferedReader(
            new InputStreamReader(server == null ? System.in : server.getInputStream(), UTF_8));
    PrintStream to =
        server == null ? System.out : new PrintStream(server.getOutputStream(), false, UTF_8);
    RawJucx side = new RawJucx(isServer, size, from, to);
    pin(isServer ? 1 : 0);
    if (isServer) {
      while (from.readLine() != null) {
        side.run(isLatency, count);
      }
      return;
    }
    long warmAt = System.nanoTime() + WARM_UP.toNanos();
    long start;
    do {
      to.println();
      to.flush();
      start = System.nanoTime();
      side.run(isLatency, count);
    } while (start - warmAt < 0);
    double nanosEach = (double) (System.nanoTime() - start) / count;
    System.out.printf(
        Locale.ROOT,
        "%.3f%n",
        isLatency ? nanosEach / 2 : args[0].equals("rate") ? 1e3 / nanosEach : size / nanosEach);
    to.close();
  }

  private static Process startServer(String[] args) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            RawJucx.class.getName(),
            args[0],
            args[1],
            args[2],
            "server")
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static void pin(int core) throws IOException, InterruptedException {
    String thread = Path.of("/proc/thread-self").toRealPath().getFileName().toString();
    checkState(
        new ProcessBuilder("taskset", "--pid", "--cpu-list", Integer.toString(core), thread)
                .start()
                .waitFor()
            == 0,
        "taskset failed.");
  }

  private void run(boolean isLatency, long count) throws Exception {
    int window = isLatency ? 1 : WINDOW;
    int answerBytes = isLatency ? size : 1;
    for (long done = 0; done < count; done += window) {
      if (isServer) {
        for (int i = 0; i < window; i++) {
          receive(size);
        }
        drain();
        send(answerBytes);
      } else {
        receive(answerBytes);
        for (int i = 0; i < window; i++) {
          send(size);
        }
        drain();
      }
    }
    drain();
  }

  private void send(int bytes) {
    outstanding.add(endpoint.sendTaggedNonBlocking(out, bytes, TAG, null, hostMemory));
  }

  private void receive(int bytes) {
    outstanding.add(worker.recvTaggedNonBlocking(in, bytes, TAG, -1, null, hostMemory));
  }

  private void drain() throws Exception {
    while (!outstanding.isEmpty()) {
      worker.progressRequest(outstanding.remove());
    }
  }
}
