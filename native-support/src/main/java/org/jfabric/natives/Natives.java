package org.jfabric.natives;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.kenai.jffi.Library;
import com.kenai.jffi.MemoryIO;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import jnr.ffi.LibraryLoader;

/** Loading libraries, and memory that native code can see. */
public final class Natives {
  /** The collector would unload them. */
  private static final Map<String, Library> LOADED = new ConcurrentHashMap<>();

  private static final int SET_FLAGS = 4;
  private static final int NON_BLOCKING = 0x800;

  private Natives() {}

  /** Throws unless native calls work, on the platform whose struct layouts the providers know. */
  public static void checkPlatform() throws IOException {
    String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");
    if (!platform.equals("Linux on amd64")) {
      throw new IOException(
          "it needs Linux on amd64, and this is " + platform + ". Use the tcp or shm provider");
    }
    load("libc.so.6", "libc6");
  }

  /** Loads a library for good, or throws with the loader's reason and the Debian package. */
  public static void load(String library, String debianPackage) throws IOException {
    try {
      if (LOADED.computeIfAbsent(
              library, name -> Library.openLibrary(name, Library.LAZY | Library.LOCAL))
          == null) {
        throw new IOException(
            library
                + " cannot be loaded ("
                + Library.getLastError()
                + "). Install it (Debian: apt install "
                + debianPackage
                + "), or add its folder to LD_LIBRARY_PATH");
      }
    } catch (LinkageError e) {
      throw new IOException(
          "JNR-FFI cannot load its own library ("
              + Throwables.getRootCause(e).toString().lines().findFirst().orElse("")
              + "). Set java.io.tmpdir to a writable folder that allows execution",
          e);
    }
  }

  public static boolean has(String library, String function) {
    return requireNonNull(LOADED.get(library)).getSymbolAddress(function) != 0;
  }

  /** Makes a descriptor non-blocking, and returns it. */
  public static int nonBlocking(int descriptor) {
    Libc.CALLS.fcntl(descriptor, SET_FLAGS, NON_BLOCKING);
    return descriptor;
  }

  /** Returns the address of a function in a library that has been loaded. */
  public static long function(String library, String name) {
    long address = requireNonNull(LOADED.get(library)).getSymbolAddress(name);
    if (address == 0) {
      throw new UnsatisfiedLinkError(library + " has no function " + name);
    }
    return address;
  }

  /** Implements a public interface with a library's functions. */
  public static <T> T bind(Class<T> functions, String library) {
    return LibraryLoader.create(functions).failImmediately().load(library);
  }

  /** Returns zeroed memory for a struct. */
  public static ByteBuffer struct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  /** Returns where a direct buffer starts. The caller keeps the buffer reachable. */
  public static long address(ByteBuffer direct) {
    return MemoryIO.getInstance().getDirectBufferAddress(direct);
  }

  /** Returns a view of memory that a library owns. */
  public static ByteBuffer view(long address, int bytes) {
    return MemoryIO.getInstance()
        .newDirectByteBuffer(address, bytes)
        .order(ByteOrder.nativeOrder());
  }

  /** Returns what the last call on this thread left in {@code errno}. */
  public static int errno() {
    return com.kenai.jffi.LastError.getInstance().get();
  }
}
