package org.jfabric.api;

import com.google.common.collect.ImmutableSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an application needs from a provider. Immutable. */
public final class Hints {
  private static final Hints ANY = new Hints(Set.of(), null);

  private final Set<Capability> required;
  private final @Nullable String provider;

  private Hints(Set<Capability> required, @Nullable String provider) {
    this.required = required;
    this.provider = provider;
  }

  /** Returns hints that every usable provider satisfies. */
  public static Hints any() {
    return ANY;
  }

  /** Returns these hints, narrowed to providers that have all of the capabilities. */
  public Hints require(Capability... capabilities) {
    return new Hints(
        ImmutableSet.<Capability>builder().addAll(required).add(capabilities).build(), provider);
  }

  /** Returns these hints, narrowed to the provider of that name, in any case. */
  public Hints provider(String name) {
    return new Hints(required, name.strip());
  }

  /** Returns whether the provider is usable and satisfies these hints. */
  public boolean matches(Info info) {
    return info.available()
        && info.capabilities().containsAll(required)
        && (provider == null || provider.equalsIgnoreCase(info.name()));
  }

  @Override
  public String toString() {
    return (provider == null ? "any provider" : provider) + " with " + required;
  }
}
