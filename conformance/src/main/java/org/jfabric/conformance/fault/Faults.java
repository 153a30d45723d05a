package org.jfabric.conformance.fault;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jfabric.api.Capability;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/**
 * What to do to a provider's links. Immutable. The seed fixes each link's sequence of choices,
 * though not the timing of the calls that they apply to.
 *
 * <pre>{@code
 * Provider shaky = Faults.seeded(7).withTinyFrames().withFullLinks(0.3).wrap(Fabric.provider("tcp"));
 * try (Domain domain = Fabric.open(shaky)) { ... }
 * }</pre>
 *
 * @param seed starts the random choices
 * @param delayChance the chance that a frame makes its link stand still
 * @param longestDelay the longest time for which it does
 * @param tinyFrames whether frames are as short as they may be, with no bulk path
 * @param fullChance the chance that a claim finds the link full
 * @param cutChance the chance that a frame cuts the link
 */
public record Faults(
    long seed,
    double delayChance,
    Duration longestDelay,
    boolean tinyFrames,
    double fullChance,
    double cutChance) {
  public Faults {
    for (double chance : new double[] {delayChance, fullChance, cutChance}) {
      checkArgument(
          chance >= 0 && chance <= 1, "%s is not a chance. Give a number from 0 to 1.", chance);
    }
    checkArgument(
        fullChance < 1, "A link that is always full sends nothing. Give a chance below 1.");
    checkArgument(!longestDelay.isNegative(), "A delay cannot be negative. Give zero or more.");
  }

  /** Returns no faults yet. */
  public static Faults seeded(long seed) {
    return new Faults(seed, 0, Duration.ZERO, false, 0, 0);
  }

  /** Adds delays. A domain spins during one, so keep them short. */
  public Faults withDelays(double chance, Duration longest) {
    return new Faults(seed, chance, longest, tinyFrames, fullChance, cutChance);
  }

  /** Adds tiny frames. Both sides need them, since a bulk payload would find no path. */
  public Faults withTinyFrames() {
    return new Faults(seed, delayChance, longestDelay, true, fullChance, cutChance);
  }

  /** Adds claims that are refused although there is room. */
  public Faults withFullLinks(double chance) {
    return new Faults(seed, delayChance, longestDelay, tinyFrames, chance, cutChance);
  }

  /** Adds cuts, after which both sides see their peer fail. */
  public Faults withCuts(double chance) {
    return new Faults(seed, delayChance, longestDelay, tinyFrames, fullChance, chance);
  }

  /** Returns the provider with these faults, to pass to {@code Fabric.open}. */
  public Provider wrap(Provider provider) {
    AtomicLong links = new AtomicLong();
    return new ForwardingProvider(provider) {
      @Override
      protected Link openLink(Transport transport, LinkContext context) throws IOException {
        return new FaultyLink(
            transport.openLink(context),
            Faults.this,
            new SplittableRandom(seed * 31 + links.getAndIncrement()));
      }

      @Override
      public Set<Capability> capabilities() {
        return Sets.filter(
            super.capabilities(), capability -> !tinyFrames || capability != Capability.BULK);
      }
    };
  }
}
