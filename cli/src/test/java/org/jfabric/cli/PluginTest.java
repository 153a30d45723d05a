package org.jfabric.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.tcp.TcpProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

/** Providers from --classpath, sound and broken, in info and in the kit. */
class PluginTest {
  private static final String AWKWARD = "<b>&\"it's\"\u0001 ]]> é";

  @TempDir Path folder;

  /** Is tcp, but for what a subclass changes. */
  public static class Twin extends ForwardingProvider {
    public Twin() {
      super(new TcpProvider());
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      throw new IOException(AWKWARD);
    }
  }

  public static final class Linkless extends Twin {
    @Override
    public String name() {
      return "linkless";
    }
  }

  public static final class BadProbe extends Twin {
    @Override
    public String name() {
      return "bad-probe";
    }

    @Override
    public List<String> probe() {
      throw new UnsatisfiedLinkError("libvendor.so");
    }
  }

  public static final class BadConstructor extends Twin {
    public BadConstructor() {
      throw new IllegalStateException("no licence");
    }
  }

  private String jar(String... providers) throws IOException {
    Path jar = folder.resolve("it's a plugin.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("META-INF/services/" + Provider.class.getName()));
      out.write(String.join("\n", providers).getBytes(UTF_8));
    }
    return jar.toString();
  }

  @Test
  void eachBrokenPluginIsNamedWithItsCauseAndTheOthersWork() throws Exception {
    String jar =
        jar(
            "vendor.Missing",
            Twin.class.getName(),
            BadProbe.class.getName(),
            BadConstructor.class.getName());
    String damaged = Files.writeString(folder.resolve("damaged.jar"), "not a zip").toString();
    try (Run info = Run.of("info", "--classpath", jar + File.pathSeparator + damaged);
        Run pingPong =
            Run.of(
                "pingpong",
                "--classpath",
                jar,
                "--provider",
                "tcp",
                "--messages",
                "10",
                "--json")) {
      assertThat(info.status()).isZero();
      assertThat(info.out())
          .contains("tcp: usable", "shm: usable")
          .containsPattern("vendor.Missing: not usable: .*not found")
          .containsPattern("Twin: not usable: it repeats the name tcp")
          .containsPattern("bad-probe: not usable: .*libvendor.so")
          .containsPattern("BadConstructor: not usable: .*no licence")
          .containsPattern("damaged.jar: not usable: .*not a readable jar");
      assertThat(pingPong.json(0).get("verified").getAsInt()).isEqualTo(10);
    }
  }

  @Test
  void aFailedRuleHasItsReasonAndACommandToRepeatItInEveryFormat() throws Exception {
    String jar = jar(Linkless.class.getName());
    Path xml = folder.resolve("report.xml");
    try (Run run =
        Run.of(
            "conformance",
            "--classpath",
            jar,
            "--provider",
            "linkless",
            "--rule",
            "link-1,KEY-2",
            "--junit-xml",
            xml.toString(),
            "--json")) {
      JsonObject report = run.json(1);
      assertThat(List.of(report.get("passed").getAsInt(), report.get("failed").getAsInt()))
          .containsExactly(1, 1);
      JsonObject rule = report.getAsJsonArray("rules").get(0).getAsJsonObject();
      assertThat(rule.get("id").getAsString() + " " + rule.get("outcome").getAsString())
          .isEqualTo("LINK-1 failed");
      assertThat(rule.get("reason").getAsString()).contains(AWKWARD);
      Process shell =
          new ProcessBuilder(
                  "sh",
                  "-c",
                  "jfabric() { printf '%s\\n' \"$@\"; }; " + rule.get("repeat").getAsString())
              .start();
      assertThat(shell.inputReader(UTF_8).lines())
          .containsExactly(
              "conformance", "--provider", "linkless", "--rule", "LINK-1", "--classpath", jar);
      Element failure =
          (Element)
              DocumentBuilderFactory.newInstance()
                  .newDocumentBuilder()
                  .parse(xml.toFile())
                  .getElementsByTagName("failure")
                  .item(0);
      assertThat(failure.getAttribute("message")).contains(AWKWARD.replace('\u0001', '?'));
    }
  }

  @Test
  void anUnusableProviderIsReportedAndFailsTheRunOnlyIfRequired() throws Exception {
    String jar = jar(BadProbe.class.getName());
    for (String required : List.of("tcp", "tcp,bad-probe")) {
      try (Run run =
          new Run(
              List.of(),
              Map.of("JDK_JAVA_OPTIONS", "-Djfabric.require=" + required),
              "conformance",
              "--classpath",
              jar,
              "--rule",
              "KEY-2")) {
        assertThat(run.status()).isEqualTo(required.equals("tcp") ? 0 : 1);
        assertThat(run.out())
            .containsPattern("bad-probe was not tested.*libvendor.so")
            .containsPattern("KEY +1 +0 +0");
      }
    }
  }
}
