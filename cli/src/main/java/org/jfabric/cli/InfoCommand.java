package org.jfabric.cli;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jfabric.Fabric;
import org.jfabric.api.Capability;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Info;
import org.jfabric.api.Option;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "info",
    description = "Lists every provider: usable, or why not; its devices; the options and limits.")
final class InfoCommand implements Runnable {
  private record Setting(String name, Object defaultValue, Object value, String description) {
    static Setting of(Option<?> option) {
      Object value = option.defaultValue();
      Object current =
          option.equals(EndpointOptions.SECRET) ? value : EndpointOptions.defaults().get(option);
      return new Setting(option.name(), shown(value), shown(current), option.description());
    }

    private static Object shown(Object value) {
      return !(value instanceof Duration time)
          ? value
          : time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
    }
  }

  private record Entry(
      String name,
      boolean available,
      String reason,
      Set<Capability> capabilities,
      List<String> devices,
      List<Setting> options) {
    static Entry of(Info info) {
      return new Entry(
          info.name(),
          info.available(),
          info.reason(),
          info.capabilities(),
          info.devices(),
          info.options().stream().map(Setting::of).toList());
    }
  }

  private record Report(List<Entry> providers, List<Setting> options) {}

  @CommandLine.Option(names = "--provider", paramLabel = "P", description = "Only this provider.")
  @Nullable String provider;

  @Mixin Output output = new Output();
  @Mixin Plugins plugins = new Plugins();

  @Override
  public void run() {
    plugins.load();
    List<Entry> entries =
        plugins.providers().stream()
            .filter(info -> provider == null || info.name().equalsIgnoreCase(provider.strip()))
            .map(Entry::of)
            .toList();
    if (provider != null && entries.isEmpty()) {
      Fabric.provider(provider); // Throws the error that lists the known ones.
    }
    Report report =
        new Report(entries, EndpointOptions.common().stream().map(Setting::of).toList());
    output.document(report);
    for (Entry entry : entries) {
      output.line("%s: %s", entry.name, entry.available ? "usable" : "not usable: " + entry.reason);
      if (entry.available) {
        output.line(
            "  can do  %s",
            entry.capabilities.stream().map(Enum::name).collect(Collectors.joining(" ")));
      }
      entry.devices.forEach(device -> output.line("  device  %s", device));
      entry.options.forEach(this::print);
    }
    output.line("%nOptions and limits of every endpoint:");
    report.options.forEach(this::print);
  }

  private void print(Setting setting) {
    output.line("  %-21s %-10s %s", setting.name, setting.value, setting.description);
  }
}
