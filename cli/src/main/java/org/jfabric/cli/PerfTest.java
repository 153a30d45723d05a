package org.jfabric.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;

/** What {@code perf} can measure. */
enum PerfTest {
  LATENCY(Workload.ECHO, "ns"),
  RATE(Workload.SINK, "Mmsg/s"),
  BANDWIDTH(Workload.SINK, "GB/s"),
  READ(Workload.TARGET, "GB/s"),
  WRITE(Workload.TARGET, "GB/s"),
  ATOMIC(Workload.TARGET, "Mop/s");

  static final class Named implements CommandLine.ITypeConverter<PerfTest> {
    @Override
    public PerfTest convert(String text) {
      return Arrays.stream(values())
          .filter(test -> test.name().equalsIgnoreCase(text.strip()))
          .findFirst()
          .orElseThrow(
              () ->
                  new CommandLine.TypeConversionException(
                      "there is no test \"" + text + "\". Choose from " + List.of(values())));
    }
  }

  final Workload workload;
  final String unit;

  PerfTest(Workload workload, String unit) {
    this.workload = workload;
    this.unit = unit;
  }

  List<Long> defaultSizes() {
    return switch (this) {
      case ATOMIC -> List.of(4L, 8L);
      case RATE -> List.of(8L, 64L, 256L, 1024L, 4096L);
      default -> List.of(8L, 64L, 512L, 4096L, 32_768L, 262_144L, 1_048_576L);
    };
  }

  /** Returns the figure, in {@link #unit}, for a run that took this long for each operation. */
  double figure(long size, double nanosEach) {
    return switch (this) {
      case LATENCY -> nanosEach / 2;
      case RATE, ATOMIC -> 1e3 / nanosEach;
      default -> size / nanosEach;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
