package org.jfabric.tcp;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.api.Address;

/** Stands between a dialer and an endpoint, as a network that can be slow or stop. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket();
  private final Address target;

  /** Both ends of the control connection, and then of the data connection. */
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();

  private volatile Duration pause = Duration.ZERO;
  private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);

  private interface Task {
    void run() throws IOException;
  }

  Relay(Address target) throws IOException {
    this.target = target;
    listener.setReceiveBufferSize(64 << 10);
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    start(this::accept);
  }

  Address address() {
    return Address.parse(
        target.toString().replace(":" + target.port() + "/", ":" + listener.getLocalPort() + "/"));
  }

  void pauseAfterEachKilobyte(Duration time) {
    pause = time;
  }

  /** Passes nothing on, like a paused process whose kernel still takes what fits. */
  void stop() {
    open = new CompletableFuture<>();
  }

  void resume() {
    open.complete(null);
  }

  void closeDataConnection() throws IOException {
    sockets.get(2).close();
    sockets.get(3).close();
  }

  private void accept() throws IOException {
    while (true) {
      Socket near = listener.accept();
      Socket far = new Socket(InetAddress.getLoopbackAddress(), target.port());
      sockets.addAll(List.of(near, far));
      start(() -> pass(near, far));
      start(() -> pass(far, near));
    }
  }

  private void pass(Socket from, Socket to) throws IOException {
    byte[] bytes = new byte[1000];
    to.setTcpNoDelay(true);
    for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
      open.join();
      to.getOutputStream().write(bytes, 0, count);
      LockSupport.parkNanos(pause.toNanos());
    }
    to.shutdownOutput();
  }

  private static void start(Task task) {
    new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException closed) {
                // That is how each of them ends.
              }
            },
            "relay")
        .start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    resume();
  }
}
