package org.jfabric.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CallTest {
  @Test
  void tagsKeepTheirFormat() {
    assertThat(Call.BARRIER.tag(0, 0, 0)).isEqualTo(0x0000_0000_8000_0000L);
    assertThat(Call.BROADCAST.tag(7, 5, 0)).isEqualTo(0x0001_0007_8000_0005L);
    assertThat(Call.ALLGATHER.tag(0, 5, 1)).isEqualTo(0x0006_0000_8000_0005L);
    assertThat(Call.describe(0x0003_0000_8000_0005L))
        .isEqualTo("an allreduce of 5 elements (SUM of longs), call 0");
    assertThat(Call.describe(0x0003_0003_8000_0005L)).contains("MIN of doubles");
    assertThat(Call.describe(0x0003_0004_8000_0005L)).contains("MAX of longs");
  }
}
