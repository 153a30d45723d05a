package org.jfabric.benchmarks.suite;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jfabric.benchmarks.pair.Order;

/** Latency, rate and bandwidth of several contenders, each figure from processes of its own. */
final class SideBySide {
  private enum Row {
    LATENCY("8-byte latency, ns", Order.Work.LAT, 8, 300_000, 10_000),
    TAIL("its 99.9th percentile, ns", Order.Work.TAIL, 8, 300_000, 10_000),
    RATE("8-byte rate, million/s", Order.Work.STREAM, 8, 2_000_000, 32_000),
    BANDWIDTH("1 MiB bandwidth, GB/s", Order.Work.STREAM, 1 << 20, 1024, 512);

    final String title;
    final Order.Work work;
    final int size;
    final long overShm;
    final long overTcp;

    Row(String title, Order.Work work, int size, long overShm, long overTcp) {
      this.title = title;
      this.work = work;
      this.size = size;
      this.overShm = overShm;
      this.overTcp = overTcp;
    }

    double figure(double nanos) {
      return work != Order.Work.STREAM ? nanos : (this == RATE ? 1e3 : size) / nanos;
    }
  }

  private static final List<String> MEDIA = List.of("shm", "tcp");
  private static final List<Row> MEANS = List.of(Row.LATENCY, Row.RATE, Row.BANDWIDTH);

  private final Contenders contenders;
  private final Effort effort;

  SideBySide(Contenders contenders, Effort effort) {
    this.contenders = contenders;
    this.effort = effort;
  }

  List<Table> headline() throws IOException {
    List<Table> tables = new ArrayList<>();
    for (String medium : MEDIA) {
      boolean isShm = medium.equals("shm");
      List<Contender> all =
          new ArrayList<>(List.of(Contenders.jfabric("JFabric", "jfabric", medium)));
      all.addAll(contenders.inC(medium));
      all.add(
          Contenders.java(
              isShm ? "Aeron IPC" : "Netty", isShm ? "aeron" : "netty", medium, Map.of()));
      all.add(
          Contenders.java(
              "jucx",
              "jucx",
              medium,
              Contenders.withUcxOn(
                  medium, contenders.installations.get(contenders.installations.size() - 1))));
      tables.add(compare(medium, medium, all, isShm ? List.of(Row.values()) : MEANS, effort));
    }
    return tables;
  }

  /** What the conveniences cost. */
  List<Table> layers() throws IOException {
    return List.of(
        compare(
            "Over shm, other ways",
            "shm",
            List.of(
                Contenders.jfabric("open(\"shm\")", "jfabric", "shm"),
                Contenders.jfabric("open()", "jfabric", "auto"),
                Contenders.jfabric("after tcp and ucx", "mixed", "shm"),
                Contenders.jfabric("futures", "futures", "shm")),
            MEANS,
            effort));
  }

  List<Table> ucx() throws IOException {
    List<Table> tables = new ArrayList<>();
    for (Map<String, String> installation : contenders.installations) {
      for (String medium : MEDIA) {
        Map<String, String> environment = Contenders.withUcxOn(medium, installation);
        Contender inC = Contenders.inC("ucx", medium, installation);
        tables.add(
            compare(
                inC.name() + " over " + medium,
                medium,
                List.of(
                    Contenders.java("provider-ucx", "jfabric", "ucx", environment),
                    inC,
                    Contenders.java("jucx", "jucx", medium, environment)),
                MEANS,
                effort.halved()));
      }
    }
    return tables;
  }

  private static Table compare(
      String title, String medium, List<Contender> all, List<Row> rows, Effort effort)
      throws IOException {
    int[] inC = IntStream.range(0, all.size()).filter(i -> !all.get(i).isJava()).toArray();
    List<String> columns = new ArrayList<>(List.of(""));
    all.forEach(contender -> columns.add(contender.name()));
    if (inC.length > 0) {
      columns.add(all.get(0).name() + " to the best C");
    }
    Table table = new Table(title, columns);
    for (Row row : rows) {
      List<Order> order =
          List.of(
              new Order(
                  row.work,
                  row.size,
                  effort.scaled(medium.equals("shm") ? row.overShm : row.overTcp),
                  0));
      try (Turns turns = new Turns(all, effort)) {
        turns.warmUp(order);
        double[] nanos = requireNonNull(turns.best(order).get(order.get(0)));
        List<String> cells = new ArrayList<>(List.of(row.title));
        Arrays.stream(nanos).mapToObj(each -> Table.figure(row.figure(each))).forEach(cells::add);
        Arrays.stream(inC)
            .mapToDouble(i -> nanos[i])
            .min()
            .ifPresent(best -> cells.add(Table.ratio(row.figure(nanos[0]) / row.figure(best))));
        table.add(cells);
      }
    }
    return table;
  }
}
