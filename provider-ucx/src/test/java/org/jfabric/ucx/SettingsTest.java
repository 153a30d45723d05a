package org.jfabric.ucx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final List<NetDevices.RdmaPort> PORTS =
      List.of(
          new NetDevices.RdmaPort("ib_0:1", ""),
          new NetDevices.RdmaPort("roce_0:1", "eth0"),
          new NetDevices.RdmaPort("roce_1:1", "eth1"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''            | eth0,ib_0:1,roce_0:1",
        "all           | eth0,ib_0:1,roce_0:1",
        "eth0, eth1    | eth0",
        "roce_1:1,eth1 | roce_1:1",
        "^ib_0         | eth0,roce_0:1"
      })
  void noOtherInterfaceIsEverUsed(String asked, String chosen) throws IOException {
    assertThat(String.join(",", NetDevices.choose("eth0", PORTS, asked).names())).isEqualTo(chosen);
  }

  @Test
  void askingOnlyForAnotherInterfaceIsAnError() {
    assertThatThrownBy(() -> NetDevices.choose("eth0", PORTS, "eth1"))
        .hasMessageContaining("UCX_NET_DEVICES=eth1 leaves no device for an endpoint on eth0");
  }

  @Test
  void aUsersVariableUnderAnyOfItsNamesIsNotOverridden() {
    NetDevices loopback = new NetDevices(List.of("lo"), false);
    List<String> keys = List.of("MM_SEG_SIZE", "RNDV_THRESH", "TCP_CONN_NB", "CONN_NB");
    assertThat(new UcxSettings(Map.of()).overrides(loopback).keySet()).containsAll(keys);
    assertThat(
            new UcxSettings(
                    Map.of(
                        "UCX_POSIX_SEG_SIZE",
                        "8k",
                        "UCX_RNDV_THRESH",
                        "1m",
                        "UCX_TCP_CONN_NB",
                        "n"))
                .overrides(loopback)
                .keySet())
        .doesNotContainAnyElementsOf(keys)
        .contains("MM_FIFO_SIZE");
  }

  @Test
  void peersWithOtherBufferSizesAreKeptApart() {
    assertThatThrownBy(
            () ->
                name(Map.of("UCX_TLS", "sm")).checkCanTalkTo(name(Map.of("UCX_MM_SEG_SIZE", "8k"))))
        .hasMessageContaining("{} on one side and {UCX_MM_SEG_SIZE=8k} on the other");
  }

  private static WorkerName name(Map<String, String> environment) throws IOException {
    return WorkerName.decode(
        new WorkerName(
                new UcxVersion(1, 13, 1),
                new UcxSettings(environment).bufferSizes(),
                new Namespaces("", ""),
                false,
                ByteBuffer.allocate(1))
            .encode());
  }
}
