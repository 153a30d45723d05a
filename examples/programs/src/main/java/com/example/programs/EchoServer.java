package com.example.programs;

import java.io.IOException;
import org.jfabric.async.AsyncEndpoint;

/** Prints its address, and answers each call with its own bytes until Enter is pressed. */
public final class EchoServer {
  private EchoServer() {}

  public static void main(String[] args) throws IOException {
    try (AsyncEndpoint server = AsyncEndpoint.open()) {
      server.serve(request -> request.bytes());
      System.out.println(server.address());
      System.in.read();
    }
  }
}
