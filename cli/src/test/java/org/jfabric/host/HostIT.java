package org.jfabric.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The built jars and the archive, in the places where users put them. */
class HostIT {
  private static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java") + "";
  private static final String COPY = "org/jfabric/shaded/";
  private static final String TESTS = "target/test-classes";
  private static final String API = jars("fabric-api");
  private static final String PLAIN = jars("provider-tcp|provider-shm");
  private static final String NATIVE =
      jars("provider-ucx|provider-verbs|native-support|jucx|jnr-.*|jffi.*|asm.*");

  @TempDir Path folder;

  private record Printed(String out, String err) {}

  private static String jars(String names) {
    return Stream.of(new File("target/lib").listFiles())
        .filter(jar -> jar.getName().matches("(" + names + ")\\.jar"))
        .map(File::getPath)
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static String path(String... parts) {
    return String.join(File.pathSeparator, parts);
  }

  private Printed run(Map<String, String> environment, List<String> command) throws Exception {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(180, TimeUnit.SECONDS)).as("%s ended", command).isTrue();
    } finally {
      process.destroyForcibly();
    }
    Printed printed = new Printed(Files.readString(out), Files.readString(err));
    assertThat(process.exitValue()).as(printed.toString()).isZero();
    return printed;
  }

  private Printed java(Class<?> main, List<String> flags, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(JAVA, "-XX:TieredStopAtLevel=1"));
    command.addAll(flags);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    return run(Map.of("JFABRIC_RANK", "0", "JFABRIC_SIZE", "1", "UCX_NET_DEVICES", "lo"), command);
  }

  @Test
  void itRunsBehindGuava14() throws Exception {
    String guava = "target/host/guava-14.0.1.jar";
    assertThat(Path.of(guava)).exists();
    java(
        Plugin.class,
        List.of("-cp", path(guava, API, PLAIN, NATIVE, TESTS)),
        "tcp",
        "shm",
        "native",
        "futures",
        "job");
  }

  /** This covers the code that no test runs behind an old Guava, and modules yet to come. */
  @Test
  void noLibraryRefersToTheHostsGuava() throws IOException {
    String libraries = jars("fabric-api|provider-.*|native-support|conformance");
    assertThat(libraries).contains("fabric-api");
    for (String library : libraries.split(File.pathSeparator, -1)) {
      try (JarFile jar = new JarFile(library)) {
        assertThat(
                jar.stream()
                    .filter(entry -> !entry.getName().startsWith(COPY))
                    .filter(entry -> text(jar, entry).contains("com/google/common")))
            .as("%s needs maven-shade-plugin, as the parent POM describes", library)
            .isEmpty();
        if (jar.stream().anyMatch(entry -> entry.getName().startsWith(COPY))) {
          assertThat(text(jar, jar.getJarEntry("META-INF/NOTICE"))).contains("Guava");
        }
      }
      assertThat(ModuleFinder.of(Path.of(library)).findAll())
          .singleElement()
          .satisfies(
              module -> {
                assertThat(module.descriptor().isAutomatic()).as(library).isFalse();
                assertThat(module.descriptor().requires())
                    .filteredOn(needed -> needed.name().equals("com.google.common"))
                    .allMatch(guava -> guava.modifiers().contains(Requires.Modifier.STATIC));
              });
    }
  }

  private static String text(JarFile jar, JarEntry entry) {
    try {
      return new String(jar.getInputStream(entry).readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void itRunsOnTheModulePathWithoutGuava() throws Exception {
    assertThat(
            java(
                Plugin.class,
                List.of("-p", path(API, PLAIN), "--add-modules", "org.jfabric", "-cp", TESTS),
                "discovery",
                "tcp",
                "shm",
                "futures",
                "job"))
        .isEqualTo(new Printed("", ""));
  }

  @Test
  void aPluginFindsItsProvidersAndCanBeUnloaded() throws Exception {
    java(
        Host.class,
        List.of("-cp", TESTS),
        API,
        PLAIN,
        "discovery",
        "tcp",
        "shm",
        "failure",
        "futures",
        "job");
  }

  /** The JVM prints this warning while it reads its flags, so no later flag could stop it. */
  @Test
  void jsonStaysOneDocumentWhenTheJvmWarns() throws Exception {
    run(
        Map.of(),
        List.of("tar", "-xzf", System.getProperty("archive"), "--strip=1", "-C", folder + ""));
    Printed printed =
        run(
            Map.of(
                "JAVA_HOME",
                System.getProperty("java.home"),
                "JAVA_TOOL_OPTIONS",
                "-Xlog:gc+jni+safepoint+cds -XX:TieredStopAtLevel=1"),
            List.of(
                folder + "/bin/jfabric",
                "conformance",
                "--provider=tcp",
                "--rule=MSG-1",
                "--json"));
    assertThat(printed.err()).contains("[warning]");
    assertThat(JsonParser.parseString(printed.out()).isJsonObject()).isTrue();
    assertThat(printed.out()).startsWith("{").contains("MSG-1");
  }
}
