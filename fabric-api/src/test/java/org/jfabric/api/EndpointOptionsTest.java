package org.jfabric.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class EndpointOptionsTest {
  @Test
  void aValueOutsideItsLimitsNamesTheOptionAndTheLimits() {
    assertThatThrownBy(() -> EndpointOptions.defaults().with(EndpointOptions.PORT, 70_000))
        .hasMessage("The option port cannot be 70000. Give a value from 0 to 65535.");
    assertThatThrownBy(
            () -> EndpointOptions.defaults().with(EndpointOptions.LINGER, Duration.ofSeconds(-1)))
        .hasMessageContaining("linger");
  }

  @Test
  void optionsAreValuesThatNeverShowTheSecret() {
    EndpointOptions options =
        EndpointOptions.defaults()
            .with(EndpointOptions.PORT, 1)
            .with(EndpointOptions.SECRET, "hunter2")
            .with(EndpointOptions.PORT, 2);
    assertThat(options.get(EndpointOptions.PORT)).isEqualTo(2);
    assertThat(EndpointOptions.defaults().get(EndpointOptions.PORT)).isZero();
    assertThat(options).hasToString("{port=2, secret=(hidden)}");
  }

  @Test
  void everyOptionIsListedAndInTheManual() throws Exception {
    String manual = Files.readString(Path.of("../docs/options.md"));
    for (var field : EndpointOptions.class.getFields()) {
      Option<?> option = (Option<?>) field.get(null);
      assertThat(EndpointOptions.common()).contains(option);
      assertThat(manual).contains("| `" + option.name() + "` |");
    }
  }
}
