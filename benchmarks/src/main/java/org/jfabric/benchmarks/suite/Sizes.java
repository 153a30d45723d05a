package org.jfabric.benchmarks.suite;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.benchmarks.pair.Order;
import org.jfabric.cli.Chart;

/**
 * Latency and bandwidth against size, with one reused buffer and with buffers that miss the cache.
 */
final class Sizes {
  private static final int COLD_SPAN = 1 << 30;
  private static final List<Integer> SIZES =
      List.of(
          1, 8, 64, 256, 512, 1 << 10, 4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 256 << 10,
          1 << 20, 4 << 20, 16 << 20, 64 << 20);

  private final Contenders contenders;
  private final Effort effort;
  private final Path folder;

  Sizes(Contenders contenders, Effort effort, Path folder) {
    this.contenders = contenders;
    this.effort = effort.halved();
    this.folder = folder;
  }

  List<Table> run() throws IOException {
    return List.of(over("shm"), over("tcp"));
  }

  private Table over(String medium) throws IOException {
    List<Contender> all =
        new ArrayList<>(List.of(Contenders.jfabric("JFabric", "jfabric", medium)));
    all.addAll(contenders.inC(medium));
    List<Integer> sizes = effort.quick() ? List.of(8, 1 << 20) : SIZES;
    List<List<String>> rows =
        sizes.stream()
            .<List<String>>map(size -> new ArrayList<>(List.of(Chart.bytes(size))))
            .toList();
    try (Turns turns = new Turns(all, effort)) {
      turns.warmUp(
          Stream.of(Order.Work.LAT, Order.Work.STREAM)
              .flatMap(
                  work ->
                      sizes.stream()
                          .filter(size -> size <= 1 << 20)
                          .map(size -> order(medium, work, size, 0)))
              .toList());
      for (int span : List.of(0, effort.quick() ? 1 << 22 : COLD_SPAN)) {
        for (Order.Work work : List.of(Order.Work.LAT, Order.Work.STREAM)) {
          Map<Order, double[]> best =
              turns.best(sizes.stream().map(size -> order(medium, work, size, span)).toList());
          best.forEach(
              (order, nanos) ->
                  rows.get(sizes.indexOf(order.size()))
                      .add(
                          Table.ratio(
                              nanos[0] / Arrays.stream(nanos).skip(1).min().orElseThrow())));
          draw(medium, work == Order.Work.LAT, span != 0, all, best);
        }
      }
    }
    Table table =
        new Table(
            "JFabric's time over " + medium + ", to the best C library's",
            List.of("Size", "Ping-pong", "Stream", "Ping-pong, cold", "Stream, cold"));
    rows.forEach(table::add);
    return table;
  }

  /** About 15 ms of work, at a rough guess of the speed. */
  private Order order(String medium, Order.Work work, int size, int span) {
    double nanosEach = (medium.equals("tcp") ? 5000 : 150) + size / 6.0;
    return new Order(
        work,
        size,
        effort.scaled(Math.max(3, (long) (15e6 / nanosEach / (work == Order.Work.LAT ? 2 : 1)))),
        span);
  }

  private void draw(
      String medium,
      boolean isLatency,
      boolean cold,
      List<Contender> all,
      Map<Order, double[]> best)
      throws IOException {
    Chart chart =
        new Chart(
            (isLatency ? "Latency" : "Bandwidth")
                + " over "
                + medium
                + (cold ? ", buffers cycling through 1 GiB" : ", one reused buffer"),
            isLatency ? "ns (lower is better)" : "GB/s (higher is better)");
    best.forEach(
        (order, nanos) ->
            IntStream.range(0, all.size())
                .forEach(
                    i ->
                        chart.add(
                            all.get(i).name(),
                            order.size(),
                            isLatency ? nanos[i] : order.size() / nanos[i])));
    chart.write(
        folder.resolve(
            medium + (isLatency ? "-latency" : "-bandwidth") + (cold ? "-cold" : "") + ".svg"));
  }
}
