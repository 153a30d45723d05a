package org.jfabric.engine.offheap;

import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;

/**
 * Accesses to pages that a mapped file cannot supply, because it was truncated or its disk is full.
 * The JVM skips such an access, and throws an {@link InternalError} some time later, in whatever
 * the thread is doing then. Any thread may call it.
 */
public final class FileFaults {
  public static final String EXPLANATION =
      "its mapped file has no page there. The file was truncated, or its disk is full or failing."
          + " Restore the file's length, or make room on the disk.";

  /** Not a constant, or the compiler would do without the call into the JVM. */
  @SuppressWarnings("FieldCanBeFinal")
  private static int none = 0;

  private FileFaults() {}

  /**
   * Throws here and now the error of an access that this thread has made. HotSpot delivers it when
   * the thread returns from the JVM's runtime, and an array of two dimensions is always made there.
   */
  public static void throwIfPending() {
    var unused = new byte[none][none];
  }

  /**
   * Returns an int that was just loaded from a file, and keeps the compiler from joining the load
   * with a widening to long. HotSpot dies at a bus error in that instruction, movslq.
   */
  public static int keepApart(int loaded) {
    return loaded ^ none;
  }

  /** Returns whether the JDK mapped a direct buffer from a file. */
  public static boolean isFile(ByteBuffer direct) {
    try {
      ((MappedByteBuffer) direct).force(-1, 0); // Only for a file does it look at the range.
      return false;
    } catch (IndexOutOfBoundsException e) {
      return true;
    }
  }
}
