package org.jfabric.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jfabric.conformance.ProviderConformance;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutTest {
  @TempDir Path folder;

  @Test
  void everyOffsetAndConstantIsTheHeaders() throws Exception {
    ProviderConformance.assumeThat(
        "verbs-headers",
        new File("/usr/include/infiniband/verbs.h").exists() && new File("/usr/bin/cc").exists(),
        "the layouts cannot be checked without a C compiler and the headers (Debian: gcc"
            + " libibverbs-dev).");
    Map<String, Integer> expected = new LinkedHashMap<>();
    for (Field constant : Ibv.class.getDeclaredFields()) {
      expected.put("IBV_" + constant.getName(), constant.getInt(null));
    }
    for (Class<?> layout : Ibv.class.getDeclaredClasses()) {
      String struct =
          "struct ibv_"
              + CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, layout.getSimpleName());
      for (Field field : layout.getDeclaredFields()) {
        String member = field.getName().toLowerCase(Locale.ROOT).replace("__", ".");
        expected.put(
            member.equals("size")
                ? "sizeof(" + struct + ")"
                : "offsetof(" + struct + ", " + member + ")",
            field.getInt(null));
      }
    }
    Files.writeString(
        folder.resolve("probe.c"),
        expected.keySet().stream()
            .map(expression -> "printf(\"%s=%%d\\n\", (int) %s);".formatted(expression, expression))
            .collect(
                Collectors.joining(
                    "\n",
                    "#include <infiniband/verbs.h>\n#include <stdio.h>\nint main(void) {\n",
                    "}\n")));
    Process probe =
        new ProcessBuilder("sh", "-c", "cc -o probe probe.c && ./probe")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(probe.inputReader(UTF_8).lines())
        .containsExactlyElementsOf(expected.entrySet().stream().map(Object::toString).toList())
        .hasSizeGreaterThan(100);
  }
}
