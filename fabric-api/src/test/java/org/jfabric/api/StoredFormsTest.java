package org.jfabric.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ObjectInputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What users may have stored. These literals must stay readable in every release. */
class StoredFormsTest {
  private static final String ADDRESS = "tcp://[fd00::7]:40123/5f0c9a1e77b2d403-9c41e2aa";
  private static final String KEY =
      "key:01050000c51ef43e88776655443322110900000003000000dec0ad0bdec0ad0b0010000000000000";
  private static final String SERIALIZED_ADDRESS =
      "rO0ABXNyABxvcmcuamZhYnJpYy5hcGkuQWRkcmVzcyRUZXh0AAAAAAAAAAACAAFMAAR0ZXh0dAASTGphdmEvbGFuZy9TdHJpbmc7eHB0AC90Y3A6Ly9bZmQwMDo6N106NDAxMjMvNWYwYzlhMWU3N2IyZDQwMy05YzQxZTJhYQ==";
  private static final String SERIALIZED_KEY =
      "rO0ABXNyAB5vcmcuamZhYnJpYy5hcGkuUmVtb3RlS2V5JFRleHQAAAAAAAAAAAIAAUwABHRleHR0ABJMamF2YS9sYW5nL1N0cmluZzt4cHQAVGtleTowMTA1MDAwMGM1MWVmNDNlODg3NzY2NTU0NDMzMjIxMTA5MDAwMDAwMDMwMDAwMDBkZWMwYWQwYmRlYzBhZDBiMDAxMDAwMDAwMDAwMDAwMA==";

  private static Object deserialize(String base64) throws Exception {
    return new ObjectInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(base64)))
        .readObject();
  }

  @Test
  void anAddressOfVersionOneIsRead() throws Exception {
    Address address = Address.parse(ADDRESS);
    assertThat(
            List.of(
                address.provider(),
                address.host(),
                address.port(),
                address.incarnation(),
                address.network()))
        .containsExactly("tcp", "fd00::7", 40123, 0x5f0c9a1e77b2d403L, 0x9c41e2aa);
    assertThat(address).hasToString(ADDRESS).isEqualTo(deserialize(SERIALIZED_ADDRESS));
  }

  @Test
  void aKeyOfVersionOneIsRead() throws Exception {
    RemoteKey key = RemoteKey.parse(KEY);
    assertThat(key.size()).isEqualTo(4096);
    assertThat(Arrays.stream(Access.values()).filter(key::allows))
        .containsExactly(Access.REMOTE_READ, Access.REMOTE_ATOMIC);
    assertThat(key)
        .hasToString(KEY)
        .isEqualTo(RemoteKey.fromBytes(HexFormat.of().parseHex(KEY.substring(4))))
        .isEqualTo(deserialize(SERIALIZED_KEY));
  }

  @Test
  void caseAndSurroundingSpaceDoNotMatter() {
    assertThat(Address.parse("  " + ADDRESS.toUpperCase(Locale.ROOT) + "\r\n"))
        .hasToString(ADDRESS);
    assertThat(Address.parse("Node7:7000/")).hasToString("node7:7000");
    assertThat(RemoteKey.parse("\t" + KEY.toUpperCase(Locale.ROOT) + "\n")).hasToString(KEY);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "node7",
        "node7:",
        ":7000",
        "node7:0",
        "node7:65536",
        "node7:-1",
        "::1:7000",
        "0.0.0.0:7000",
        "a b:7",
        "a\"b:7",
        "tcp://node7:7000/5f0c",
        "tcp:/node7:7000",
        "[:]:1",
        "[node7:1]:7000"
      })
  void aMalformedAddressSaysWhatToWrite(String text) {
    assertThatThrownBy(() -> Address.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is not an address")
        .hasMessageContaining("HOST:PORT");
  }

  @Test
  void aDamagedKeyTextSaysWhatIsWrong() {
    assertThatThrownBy(() -> RemoteKey.parse(KEY.substring(0, 41)))
        .hasMessageContaining("truncated");
    assertThatThrownBy(() -> RemoteKey.parse(KEY + "00")).hasMessageContaining("too long");
    assertThatThrownBy(() -> RemoteKey.parse(KEY.substring(0, 83) + "1"))
        .hasMessageContaining("altered");
    assertThatThrownBy(() -> RemoteKey.parse(ADDRESS)).hasMessageContaining("not a key");
  }
}
