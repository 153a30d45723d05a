package org.jfabric.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ContractTest {
  @Test
  void everyRuleHasATestAndEveryTestARule() throws IOException {
    String contract = Files.readString(Path.of("../docs/contract.md"));
    List<String> stated =
        Pattern.compile("(?m)^\\| `?([A-Z]+-[0-9]+)`? \\| \\S")
            .matcher(contract)
            .results()
            .map(rule -> rule.group(1))
            .toList();
    assertThat(stated).containsExactlyElementsOf(Kit.select(List.of()));
  }

  @Test
  void rulesArePickedByIdOrGroupAsPeopleTypeThem() {
    assertThat(Kit.select(List.of(" cnt, msg-1 ", "MSG-1")))
        .containsExactly("MSG-1", "CNT-1", "CNT-2");
    assertThatThrownBy(() -> Kit.select(List.of("MSG-99")))
        .hasMessageContaining("no rule MSG-99")
        .hasMessageContaining("LINK");
  }
}
