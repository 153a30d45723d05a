package org.jfabric.ucx;

import java.io.IOException;

/** A release of UCX. */
record UcxVersion(int major, int minor, int patch) {

  private static final int OLDEST_MINOR = 13;

  void checkSupported() throws IOException {
    if (major != 1 || minor < OLDEST_MINOR) {
      throw new IOException(
          "UCX "
              + this
              + " is not supported. Install 1."
              + OLDEST_MINOR
              + " or a later 1.x (Debian 12: apt install libucx0), or put one first in"
              + " LD_LIBRARY_PATH");
    }
  }

  @Override
  public String toString() {
    return major + "." + minor + "." + patch;
  }
}
