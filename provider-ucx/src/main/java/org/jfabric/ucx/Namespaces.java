package org.jfabric.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a process is: with whom it can share memory, and whose sockets it sees. */
record Namespaces(String sharedMemory, String network) {
  static Namespaces ofThisProcess() throws IOException {
    try (InputStream bootId = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new Namespaces(
          new String(bootId.readAllBytes(), UTF_8)
              + Files.readSymbolicLink(Path.of("/proc/self/ns/ipc")),
          Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString());
    }
  }

  /** UCX then uses shared memory, and signals on a socket that the other side cannot reach. */
  boolean losesWakeUpsFrom(Namespaces peer) {
    return sharedMemory.equals(peer.sharedMemory) && !network.equals(peer.network);
  }
}
