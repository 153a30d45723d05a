package org.jfabric.conformance.stage;

import org.jfabric.api.Capability;
import org.jspecify.annotations.Nullable;

/** What the two sides of a rule do, each in its own JVM. */
public final class Script {
  /** One side's steps. It fails the rule by throwing. */
  public interface Part {
    void play(Side side) throws Exception;
  }

  private final Part near;
  private final Part far;
  private final @Nullable Capability needed;
  private final Part refusal;

  private Script(Part near, Part far, @Nullable Capability needed, Part refusal) {
    this.near = near;
    this.far = far;
    this.needed = needed;
    this.refusal = refusal;
  }

  public static Script pair(Part near, Part far) {
    return new Script(near, far, null, side -> {});
  }

  public static Script both(Part part) {
    return pair(part, part);
  }

  public static Script alone(Part part) {
    return pair(part, side -> {});
  }

  /** On a provider without the capability, the near side checks instead that it is refused. */
  public Script needing(Capability capability, Part isRefused) {
    return new Script(near, far, capability, isRefused);
  }

  /** Plays one side, and returns why the rule does not apply, or nothing. */
  public String play(Side side) throws Exception {
    if (needed == null || side.provider().capabilities().contains(needed)) {
      (side.isNear() ? near : far).play(side);
      return "";
    }
    if (side.isNear()) {
      refusal.play(side);
    }
    return side.provider().name() + " does not declare " + needed + ", and does not offer it.";
  }
}
