package org.jfabric.ucx;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import org.jfabric.natives.Libc;
import org.jfabric.natives.Natives;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.NativeLibs;

/** UCX, loaded so that it leaves the process alone. No jucx class may be touched before this. */
record UcxLibrary(UcxVersion version, List<String> description) {
  /** UCX reads these as it loads, before any call could set them. */
  private static final Map<String, String> WHILE_LOADING =
      Map.of(
          "UCX_ERROR_SIGNALS", "", // The JVM takes SIGSEGV in its normal work.
          "UCX_DEBUG_SIGNO", "0",
          "UCX_MEM_EVENTS", "no", // It would patch mmap, brk and dlopen.
          "UCX_VFS_ENABLE", "no",
          "UCX_LOG_FILE", "stderr", // Standard output is the application's.
          "UCX_LOG_LEVEL", "error"); // It warns of each peer that goes, and of jucx's version.

  private static @Nullable UcxLibrary loaded;

  @CanIgnoreReturnValue
  static synchronized UcxLibrary load() throws IOException {
    if (loaded == null) {
      Natives.checkPlatform();

      loadQuietly();
      UcxVersion version = readVersion();
      version.checkSupported();
      loaded = new UcxLibrary(version, describe(version));
    }
    return loaded;
  }

  /** Returns whether even an endpoint on loopback uses RDMA, as when the user has named a port. */
  static boolean usesRdmaEverywhere() {
    UcxSettings settings = new UcxSettings(System.getenv());
    try {
      NetDevices devices = NetDevices.of(InetAddress.getLoopbackAddress(), settings.askedDevices());
      if (!devices.hasRdma()) {
        return false;
      }
      load();
      try (UcxContext context = new UcxContext(settings, devices)) {
        return context.hasRdma();
      }
    } catch (IOException unusable) {
      return false; // The probe says why.
    }
  }

  private static void loadQuietly() throws IOException {
    List<String> unset =
        WHILE_LOADING.keySet().stream().filter(name -> System.getenv(name) == null).toList();
    unset.forEach(name -> Libc.CALLS.setenv(name, requireNonNull(WHILE_LOADING.get(name)), 1));
    try {
      Natives.load(Ucp.LIBRARY, "libucx0");
    } finally {
      unset.forEach(Libc.CALLS::unsetenv); // They are not for child processes.
    }
  }

  private static UcxVersion readVersion() {
    int[][] parts = new int[3][1];
    // Bound apart from the rest, which an old release lacks.
    Natives.bind(Ucp.Version.class, Ucp.LIBRARY).ucp_get_version(parts[0], parts[1], parts[2]);
    return new UcxVersion(parts[0][0], parts[1][0], parts[2][0]);
  }

  private static List<String> describe(UcxVersion version) throws IOException {
    try {
      NativeLibs.load();
    } catch (LinkageError e) {
      throw new IOException(
          "jucx cannot be loaded ("
              + e.getMessage()
              + "). Install libstdc++6, and set java.io.tmpdir to a writable folder that allows"
              + " execution",
          e);
    }
    try (UcxContext context = new UcxContext(new UcxSettings(System.getenv()), NetDevices.any())) {
      return List.of("UCX " + version, "transports: " + String.join(", ", context.transports()));
    }
  }
}
