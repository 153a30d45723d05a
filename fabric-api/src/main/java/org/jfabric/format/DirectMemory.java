package org.jfabric.format;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** The JVM's limit on direct memory. Reading it first takes some milliseconds. */
public final class DirectMemory {
  public static final long LIMIT = read();

  private DirectMemory() {}

  private static long read() {
    long flag =
        Long.parseLong(
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .getVMOption("MaxDirectMemorySize")
                .getValue());
    return flag == 0 ? Runtime.getRuntime().maxMemory() : flag;
  }
}
