package org.jfabric.ucx;

import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jfabric.Fabric;
import org.jfabric.api.Domain;
import org.jfabric.natives.Natives;

/** A program with handlers of its own that loads UCX while the JVM is busy with signals. */
public final class HostProgram {
  private static final int SIGACTION_BYTES = 152;
  private static final int FLAGS = 136;
  private static final int SIGCHLD = 17;

  public interface Libc {
    int sigaction(int signal, ByteBuffer action, ByteBuffer old);

    long dlopen(String name, int flags);

    long dlsym(long library, String name);

    String getenv(String name);
  }

  private static final Libc LIBC = Natives.bind(Libc.class, "libc.so.6");
  private static volatile long overflows;

  private HostProgram() {}

  public static void main(String[] args) {
    Map<String, String> before = state();
    Thread overflowing = new Thread(HostProgram::overflowForEver);
    overflowing.setDaemon(true);
    overflowing.start();
    try (Domain domain = Fabric.open("ucx")) {
      TwoEndpoints.link(domain);
      System.out.println(
          "changed: " + Maps.difference(before, state()).entriesDiffering().keySet());
    }
    System.out.println("overflowed: " + (overflows > 0));
  }

  private static Map<String, String> state() {
    Map<String, String> state = new TreeMap<>();
    for (int signal = 1; signal < 32; signal++) {
      ByteBuffer old = Natives.struct(SIGACTION_BYTES);
      LIBC.sigaction(signal, null, old);
      state.put(
          "signal " + signal, old.getLong(0) + " " + (signal == SIGCHLD ? 0 : old.getInt(FLAGS)));
    }
    long program = LIBC.dlopen(null, 1);
    for (String name :
        List.of(
            "mmap", "munmap", "mremap", "madvise", "brk", "shmat", "malloc", "free", "dlopen")) {
      long address = LIBC.dlsym(program, name);
      ByteBuffer code = Natives.view(address, 16);
      state.put(name, address + " " + code.getLong() + " " + code.getLong());
    }
    state.put("dlopen(NULL)", Long.toString(program));
    state.put("environment", String.valueOf(LIBC.getenv("UCX_ERROR_SIGNALS")));
    return state;
  }

  /** Each overflow is a SIGSEGV that the JVM must get. */
  private static void overflowForEver() {
    for (long count = 1; ; count++) {
      try {
        recurse(0);
      } catch (StackOverflowError expected) {
        overflows = count;
      }
    }
  }

  private static int recurse(int depth) {
    return depth < 0 ? 0 : recurse(depth + 1) + 1;
  }
}
