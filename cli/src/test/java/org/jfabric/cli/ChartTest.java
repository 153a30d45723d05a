package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

class ChartTest {
  @TempDir Path folder;

  private static Document parse(Path file) throws Exception {
    return DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(file.toFile());
  }

  @Test
  void perfDrawsAPointForEachSizeThatHasAPlace() throws Exception {
    Path file = folder.resolve("my sweep.svg");
    try (Run run =
        Run.of(
            "perf",
            "latency",
            "--size",
            "0,8,4k",
            "--count",
            "100",
            "--warm-up",
            "0",
            "--chart",
            file.toString(),
            "--json")) {
      assertThat(run.json(0).getAsJsonArray("rows")).hasSize(3);
    }
    assertThat(parse(file).getElementsByTagName("circle").getLength()).isEqualTo(2);
    assertThat(parse(file).getDocumentElement().getTextContent())
        .contains("latency over shm", "4 KiB");
  }

  @Test
  void aFileThatCannotBeWrittenIsRefusedBeforeTheRun() throws Exception {
    try (Run run =
        Run.of("perf", "latency", "--chart", folder.resolve("none/chart.svg").toString())) {
      assertThat(run.status()).isEqualTo(Main.WRONG_USAGE);
      assertThat(run.err()).contains("a folder that exists");
      assertThat(run.out()).isEmpty();
    }
  }

  @Test
  void textStaysTextAndOnePointHasAPlace() throws Exception {
    Chart chart = new Chart("<script>&", "\"ns\"");
    chart.add("]]></text>", 8, 100);
    Path file = folder.resolve("chart.svg");
    chart.write(file);
    assertThat(parse(file).getDocumentElement().getTextContent())
        .contains("<script>&", "]]></text>");
    assertThat(file).content().doesNotContain("NaN", "Infinity");
  }
}
