package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server at its limit on open files. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DescriptorLimitTest {
  private static final int LIMIT = 256;
  private static final int FREE = 100;
  private static final int LEFT_TO_THE_PROGRAM = 24;
  private static final int DIALERS = 120;

  @ParameterizedTest
  @CsvSource({"tcp, 2", "shm, 3"})
  void thoseThatFitLinkAndTheRestAreToldWhy(String provider, int perLink, @TempDir Path folder)
      throws IOException {
    try (Child server = new Child(folder, LIMIT, Server.class, provider)) {
      Address address = server.address();
      // First of all, so that the server has not loaded what a refusal needs.
      server.order('a');
      try (Domain domain = Fabric.open(provider)) {
        assertThat(dial(domain, address, 3)).hasSize(3).allSatisfy(DescriptorLimitTest::checkTold);
      }
      server.order('r');

      try (Domain domain = Fabric.open(provider);
          Closer strangers = Closer.create()) {
        for (int i = 0; i < 2 * FREE; i++) {
          strangers.register(new Socket(address.host(), address.port()));
        }
        List<String> failures = dial(domain, address, DIALERS);
        int fit = (FREE - LEFT_TO_THE_PROGRAM) / perLink;
        assertThat(DIALERS - failures.size()).isBetween(fit - 3, fit + 3);
        assertThat(failures).allSatisfy(DescriptorLimitTest::checkTold);
      }

      try (Domain domain = Fabric.open(provider)) {
        // The server closes its ends of those links a moment after the dialers have.
        List<String> failures;
        do {
          failures = dial(domain, address, 1);
          failures.forEach(DescriptorLimitTest::checkTold);
        } while (!failures.isEmpty());
      }
      server.order('c');
      assertThat(server.log())
          .noneMatch(line -> line.contains("Error") || line.contains("Exception"))
          .filteredOn(line -> line.contains("ulimit -n"))
          .hasSize(1);
    }
  }

  private static void checkTold(String failure) {
    assertThat(failure).contains("REJECTED", "its limit of " + LIMIT + " open files", "ulimit -n");
  }

  /** Dials from many endpoints at once, and returns the failures. */
  private static List<String> dial(Domain domain, Address server, int count) {
    CompletionQueue queue = domain.openCompletionQueue();
    List<Endpoint> dialers = new ArrayList<>();
    while (dialers.size() < count) {
      dialers.add(domain.openEndpoint(queue));
    }
    dialers.forEach(dialer -> dialer.flush(dialer.addressVector().insert(server), 0).orThrow());
    return failures(queue, count);
  }

  private static List<String> failures(CompletionQueue queue, int count) {
    List<String> failures = new ArrayList<>();
    Completions done = new Completions(1);
    for (int ended = 0; ended < count; ended++) {
      if (queue.read(done, Duration.ofMinutes(1)) == 0) {
        throw new AssertionError("Only " + ended + " dials have ended.");
      }
      if (done.status(0) != Status.OK) {
        failures.add(done.status(0) + " " + done.message(0));
      }
    }
    return failures;
  }

  /** Takes all descriptors itself, and then leaves some. No stranger goes by its timeout. */
  static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws IOException {
      Domain domain = Fabric.open(arguments[0]);
      CompletionQueue queue = domain.openCompletionQueue();
      EndpointOptions options =
          EndpointOptions.defaults().with(EndpointOptions.HANDSHAKE_TIMEOUT, Duration.ofHours(1));
      Address address = domain.openEndpoint(queue, options).address();
      System.out.println(address);
      List<FileInputStream> hoard = new ArrayList<>();
      for (int order = System.in.read(); order >= 0; order = System.in.read()) {
        switch (order) {
          case 'a' -> takeAll(hoard);
          case 'r' -> {
            for (FileInputStream file : hoard.subList(0, FREE)) {
              file.close();
            }
          }
          default -> {
            checkOwnDial(domain, address, hoard);
            domain.close();
          }
        }
        System.out.write(order);
        System.out.flush();
      }
    }

    private static void checkOwnDial(Domain domain, Address to, List<FileInputStream> hoard)
        throws IOException {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint dialer = domain.openEndpoint(queue);
      takeAll(hoard);
      for (FileInputStream file : hoard.subList(hoard.size() - 8, hoard.size())) {
        file.close(); // Classes that come from folders need them.
      }
      dialer.flush(dialer.addressVector().insert(to), 0).orThrow();
      String failures = failures(queue, 1).toString();
      if (!failures.contains("this process is at its limit of " + LIMIT + " open files. Raise")) {
        throw new AssertionError(failures);
      }
    }

    private static void takeAll(List<FileInputStream> hoard) {
      try {
        while (true) {
          hoard.add(new FileInputStream("/dev/null"));
        }
      } catch (FileNotFoundException exhausted) {
        // That is all of them.
      }
    }
  }
}
