package org.jfabric.api;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Set;

/**
 * What discovery found out about one provider. Immutable.
 *
 * @param name the name to open it by
 * @param available whether it can be opened here
 * @param reason why it cannot and the remedy; empty if it can
 * @param capabilities what it can do
 * @param devices what it would use, a line each
 * @param options its own options, beside those of {@link EndpointOptions}
 */
public record Info(
    String name,
    boolean available,
    String reason,
    Set<Capability> capabilities,
    List<String> devices,
    List<Option<?>> options) {
  public Info {
    capabilities = Sets.immutableEnumSet(capabilities);
    devices = List.copyOf(devices);
    options = List.copyOf(options);
  }
}
