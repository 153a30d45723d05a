package org.jfabric.benchmarks;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import jnr.ffi.annotations.IgnoreError;
import org.jfabric.natives.Natives;
import org.jfabric.natives.PointerCalls;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What it costs to call C in the two ways that the providers do. The function is {@code labs}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public class NativeCallBenchmark {
  /** A function of the C library that does next to nothing. */
  @IgnoreError
  public interface Absolute {
    long labs(long value);
  }

  private static final Absolute LIBC = Natives.bind(Absolute.class, "libc.so.6");

  private long function;
  private long argument;

  @Setup
  public void find() throws IOException {
    Natives.checkPlatform();
    function = Natives.function("libc.so.6", "labs");
  }

  /** As verbs posts and polls. */
  @Benchmark
  public long byPointer() {
    return PointerCalls.call(function, argument--, 0, 0);
  }

  /** As ucx sends and makes progress. */
  @Benchmark
  public long byInterface() {
    return LIBC.labs(argument--);
  }
}
