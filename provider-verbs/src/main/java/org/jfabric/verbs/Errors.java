package org.jfabric.verbs;

import java.io.IOException;
import java.io.Serial;
import org.jfabric.natives.Libc;
import org.jfabric.natives.Natives;

/** Turns a failed call into a sentence with its remedy. */
final class Errors {
  private static final int NO_MEMORY = 12;
  private static final int NOT_PERMITTED = 1;
  private static final int NO_SUCH_FILE = 2;
  private static final int DENIED = 13;
  private static final int TOO_MANY_FILES = 24;

  /** The process may lock no more memory. */
  static final class PastLockLimit extends IOException {
    @Serial private static final long serialVersionUID = 1;

    PastLockLimit(String message) {
      super(message);
    }
  }

  private Errors() {}

  /** Returns a pointer that a call has just returned, unless it is null. */
  static long made(long pointer, String what) throws IOException {
    if (pointer == 0) {
      throw of(Natives.errno(), what);
    }
    return pointer;
  }

  static void check(int errno, String what) throws IOException {
    if (errno != 0) {
      throw of(errno, what);
    }
  }

  private static IOException of(int errno, String what) {
    String message = what + " failed (" + Libc.CALLS.strerror(errno) + "). " + remedy(errno);
    return errno == NO_MEMORY || errno == NOT_PERMITTED
        ? new PastLockLimit(message)
        : new IOException(message);
  }

  private static String remedy(int errno) {
    return switch (errno) {
      case NO_MEMORY, NOT_PERMITTED ->
          "Raise the limit on locked memory (ulimit -l; in a container, --ulimit memlock=-1)";
      // libibverbs reports a file that it may not open as missing.
      case DENIED, NO_SUCH_FILE ->
          "Check that /dev/infiniband/uverbs* are there, and give this user read and write access"
              + " to them";
      case TOO_MANY_FILES -> "Raise the limit on open files (ulimit -n)";
      default -> "Check the device and the path to the peer with ibv_devinfo and ibv_rc_pingpong";
    };
  }
}
