package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Venue;

/** What a provider may do to the process and to the machine. */
final class HostRules {
  private static final Path MAPS = Path.of("/proc/self/maps");

  private HostRules() {}

  @Rule("HOST-1")
  static Script aProviderChangesNoSignalHandlerAndPatchesNoLibraryFunction() {
    return Script.both(
        side -> {
          side.link();
          List<String> handlers = signalHandlers();
          assertTrue(handlers.size() >= 5, "The JVM does not tell its signal handlers");
          handlers.forEach(
              handler ->
                  assertTrue(
                      handler.matches(".*(libjvm|libjsig|SIG_DFL|SIG_IGN).*"),
                      "Your provider has taken " + handler));
          checkLibcIsAsInItsFile();
        });
  }

  private static List<String> signalHandlers() throws JMException {
    String info =
        (String)
            ManagementFactory.getPlatformMBeanServer()
                .invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"),
                    "vmInfo",
                    null,
                    null);
    return info.lines().map(String::strip).filter(line -> line.matches("SIG\\w+: .*")).toList();
  }

  private static void checkLibcIsAsInItsFile() throws IOException {
    Matcher code =
        Pattern.compile("(?m)^(\\w+)-(\\w+) r.x. (\\w+) .* (/\\S*/(libc[.-]|ld-musl)\\S*)$")
            .matcher(Files.readString(MAPS));
    assertTrue(code.find(), "The C library is not among the process's mappings");
    do {
      long start = Long.parseLong(code.group(1), 16);
      int length = (int) (Long.parseLong(code.group(2), 16) - start);
      assertTrue(
          Arrays.equals(
              bytes("/proc/self/mem", start, length),
              bytes(code.group(4), Long.parseLong(code.group(3), 16), length)),
          "Your provider has patched the code of " + code.group(4));
    } while (code.find());
  }

  private static byte[] bytes(String file, long position, int length) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file, "r")) {
      byte[] bytes = new byte[length];
      open.seek(position);
      open.readFully(bytes);
      return bytes;
    }
  }

  /** Both ends are in the far process, so that neither outlives the other by an instant. */
  @Rule(value = "HOST-2", venue = Venue.ONE_HOST)
  static Script killingBothSidesLeavesNoSharedMemoryBehind() {
    return Script.pair(
        side -> {
          String pid = side.hear();
          List<String> files = Splitter.on('\n').omitEmptyStrings().splitToList(side.hear());
          side.killOther();
          files.forEach(file -> assertFalse(Files.exists(Path.of(file)), file + " stayed behind"));
          for (String segment : Files.readAllLines(Path.of("/proc/sysvipc/shm"))) {
            assertNotEquals(
                pid,
                Splitter.on(' ').omitEmptyStrings().splitToList(segment).get(4),
                "A System V segment stayed behind: " + segment);
          }
        },
        side -> {
          Set<String> before = sharedFiles();
          Node one = side.open();
          Node other = side.open();
          one.aimAt(other.endpoint.address());
          one.send(one.filled(1 << 20, 1), 1 << 20, 1);
          other.receivePattern(1 << 20, 1, 1);
          side.tell(ProcessHandle.current().pid());
          side.tell(String.join("\n", Sets.difference(sharedFiles(), before)));
          side.hear();
        });
  }

  /** Returns the files, other than devices, that this process has mapped to share and write. */
  private static Set<String> sharedFiles() throws IOException {
    return Pattern.compile("(?m)^\\S+ rw.s .*? (/\\S+)( \\(deleted\\))?$")
        .matcher(Files.readString(MAPS))
        .results()
        .map(mapping -> mapping.group(1))
        .filter(file -> !file.startsWith("/dev/") || file.startsWith("/dev/shm/"))
        .collect(Collectors.toSet());
  }
}
