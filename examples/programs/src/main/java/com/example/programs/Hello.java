package com.example.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jfabric.async.AsyncEndpoint;

/** Start it once with no argument, and again with the address that it prints. */
public final class Hello {
  private Hello() {}

  public static void main(String[] args) throws InterruptedException {
    try (AsyncEndpoint endpoint = AsyncEndpoint.open()) {
      if (args.length == 0) {
        System.out.println(endpoint.address());
        System.out.println(new String(endpoint.receive().await().bytes(), UTF_8));
      } else {
        endpoint.send(endpoint.peer(args[0]), "hello".getBytes(UTF_8)).await();
      }
    }
  }
}
