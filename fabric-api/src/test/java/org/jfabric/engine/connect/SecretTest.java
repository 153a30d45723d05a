package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jfabric.api.EndpointOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretTest {
  @TempDir Path home;

  private Secret find(Map<String, String> environment) {
    return Secret.find(EndpointOptions.defaults(), environment, home);
  }

  private static String proof(Secret secret) {
    return HexFormat.of().formatHex(secret.prove("dialer", new byte[] {1}, new byte[] {2}));
  }

  @Test
  void processesThatStartTogetherMakeOnePrivateFile() throws IOException {
    Set<String> proofs =
        IntStream.range(0, 16)
            .parallel()
            .mapToObj(i -> proof(find(Map.of())))
            .collect(Collectors.toSet());
    assertThat(proofs).hasSize(1);
    Path file = home.resolve(".jfabric/secret");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");
    assertThat(file.getParent().toFile().list()).containsExactly("secret");
    assertThat(proofs)
        .containsExactly(proof(find(Map.of("JFABRIC_SECRET", Files.readString(file)))));
  }

  /** A zip file system has neither. */
  @Test
  void aSecretIsMadeWithoutPosixPermissionsOrHardLinks() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(home.resolve("home.zip"), Map.of("create", "true"))) {
      assertThat(zip.supportedFileAttributeViews()).doesNotContain("posix");
      Path zipHome = zip.getPath("/home");
      String made = proof(Secret.find(EndpointOptions.defaults(), Map.of(), zipHome));
      String text = Files.readString(zipHome.resolve(".jfabric/secret"));
      assertThat(made)
          .isEqualTo(proof(Secret.find(EndpointOptions.defaults(), Map.of(), zipHome)))
          .isEqualTo(proof(find(Map.of("JFABRIC_SECRET", text))));
    }
  }

  @Test
  void anInterruptedThreadGetsItsSecret() {
    Thread.currentThread().interrupt();
    try {
      assertThat(proof(find(Map.of()))).isEqualTo(proof(find(Map.of())));
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"sésame", "sésame\n", " sésame\r\n", "\ufeffsésame\r\n"})
  void aFileMeansTheSameHoweverItWasSaved(String content) throws IOException {
    Path file = Files.writeString(home.resolve("mounted"), content);
    assertThat(proof(find(Map.of("JFABRIC_SECRET_FILE", file.toString()))))
        .isEqualTo(
            Hashing.hmacSha256("sésame".getBytes(UTF_8))
                .hashString("dialer\1\2", UTF_8)
                .toString());
  }

  @Test
  void theOptionComesFirstAndThenTheVariable() {
    Map<String, String> both = Map.of("JFABRIC_SECRET", "b", "JFABRIC_SECRET_FILE", "/none");
    assertThat(
            Secret.find(EndpointOptions.defaults().with(EndpointOptions.SECRET, "a"), both, home)
                .mismatch())
        .contains("the option secret");
    assertThat(find(both).mismatch()).contains("came from JFABRIC_SECRET.");
  }

  @Test
  void aMissingOrEmptySecretIsAnErrorAndNoFallback() {
    assertThatThrownBy(() -> find(Map.of("JFABRIC_SECRET", " \n")))
        .hasMessageContaining("JFABRIC_SECRET is empty");
    assertThatThrownBy(() -> find(Map.of("JFABRIC_SECRET_FILE", home.resolve("none").toString())))
        .hasMessageContaining("none (JFABRIC_SECRET_FILE)");
    assertThatThrownBy(() -> Secret.find(EndpointOptions.defaults(), Map.of(), Path.of("?")))
        .hasMessageContaining("no home folder");
    assertThat(home).isEmptyDirectory();
  }
}
