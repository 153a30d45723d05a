package org.jfabric.benchmarks.pair;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintStream;

/** The pipes between the two processes of a pair. */
record OtherSide(boolean isClient, BufferedReader from, PrintStream to) {
  /** Tells a line, and returns the one that the other side has told. */
  @CanIgnoreReturnValue
  String swap(String line) throws IOException {
    to.println(line);
    to.flush();
    String answer = from.readLine();
    if (answer == null) {
      throw new EOFException("The other side has ended.");
    }
    return answer;
  }
}
