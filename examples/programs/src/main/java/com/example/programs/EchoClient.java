package com.example.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jfabric.async.AsyncEndpoint;

/** Calls the {@link EchoServer} at an address with a text, and prints the reply. */
public final class EchoClient {
  private EchoClient() {}

  public static void main(String[] args) throws InterruptedException {
    try (AsyncEndpoint client = AsyncEndpoint.open()) {
      byte[] request = args[1].getBytes(UTF_8);
      byte[] reply = client.call(client.peer(args[0]), request, Duration.ofSeconds(30)).await();
      System.out.println(new String(reply, UTF_8));
    }
  }
}
