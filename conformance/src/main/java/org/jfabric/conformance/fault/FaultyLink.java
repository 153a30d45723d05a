package org.jfabric.conformance.fault;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/** A link that misbehaves only in ways that the contract allows. */
final class FaultyLink extends ForwardingLink {
  private final Faults faults;
  private final SplittableRandom random;
  private long stillUntil = System.nanoTime();
  private boolean pretendedFull;
  private boolean heldBack;
  private boolean armed;

  FaultyLink(Link inner, Faults faults, SplittableRandom random) {
    super(inner);
    this.faults = faults;
    this.random = random;
  }

  @Override
  public int maxFrameBytes() {
    return faults.tinyFrames() ? MIN_FRAME_BYTES : super.maxFrameBytes();
  }

  @Override
  public @Nullable BulkPath bulk() {
    return faults.tinyFrames() ? null : super.bulk();
  }

  /** The claim that follows arming is honest: nothing would announce the end of a pretence. */
  @Override
  public @Nullable ByteBuffer claim(int length) throws IOException {
    pretendedFull = !armed && random.nextDouble() < faults.fullChance();
    armed = false;
    if (pretendedFull) {
      return null;
    }
    if (random.nextDouble() < faults.cutChance()) {
      throw new IOException("an injected fault cut it");
    }
    if (random.nextDouble() < faults.delayChance() && !isStill()) {
      stillUntil =
          System.nanoTime() + (long) (random.nextDouble() * faults.longestDelay().toNanos());
    }
    return super.claim(length);
  }

  @Override
  public boolean flush() throws IOException {
    heldBack = isStill();
    return !heldBack && super.flush();
  }

  @Override
  public boolean poll() throws IOException {
    return !isStill() && super.poll();
  }

  @Override
  public boolean arm() throws IOException {
    armed = true;
    return pretendedFull || heldBack || isStill() || super.arm();
  }

  private boolean isStill() {
    return System.nanoTime() - stillUntil < 0;
  }
}
