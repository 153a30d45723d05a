package org.jfabric.host;

import java.io.File;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Recording;

/**
 * Loads {@link Plugin} as an application server would, and demands that its class loader can be
 * collected afterwards. It needs a JVM of its own, in which nothing has yet started the JDK's
 * timers, logging or recorder: those keep what their first user gave them.
 */
public final class Host {
  private static final String PLUGIN = "org.jfabric.host.Plugin";
  private static final ReferenceQueue<ClassLoader> COLLECTED = new ReferenceQueue<>();

  private interface Visit {
    void to(Class<?> plugin) throws Exception;
  }

  private Host() {}

  /** Takes the class paths of the API and of the providers, and the plugin's uses. */
  public static void main(String[] args) throws Exception {
    String library = args[0] + File.pathSeparator + args[1];
    String own = System.getProperty("java.class.path");
    Object uses = Arrays.copyOfRange(args, 2, args.length);
    Visit use = plugin -> plugin.getMethod("main", String[].class).invoke(null, uses);
    ClassLoader jdk = ClassLoader.getPlatformClassLoader();

    awaitCollection(
        "JFabric inside the plugin", visit(jdk, library + File.pathSeparator + own, use));

    try (URLClassLoader api = loader(jdk, args[0])) {
      awaitCollection(
          "providers inside the plugin", visit(api, args[1] + File.pathSeparator + own, use));
    }

    try (URLClassLoader shared = loader(jdk, library);
        URLClassLoader server = loader(shared, own);
        AutoCloseable domain =
            (AutoCloseable) server.loadClass(PLUGIN).getMethod("openDomain").invoke(null)) {
      awaitCollection(
          "the host's domain still open",
          visit(
              shared,
              own,
              plugin -> plugin.getMethod("borrow", AutoCloseable.class).invoke(null, domain)));
    }

    try (Recording recording = new Recording()) {
      recording.start();
      awaitCollection(
          "the flight recorder on", visit(jdk, library + File.pathSeparator + own, use));
    }
  }

  private static Reference<ClassLoader> visit(ClassLoader parent, String classpath, Visit visit)
      throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    try (URLClassLoader loader = loader(parent, classpath)) {
      thread.setContextClassLoader(loader);
      visit.to(loader.loadClass(PLUGIN));
      return new WeakReference<>(loader, COLLECTED);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private static URLClassLoader loader(ClassLoader parent, String classpath)
      throws MalformedURLException {
    String[] entries = classpath.split(File.pathSeparator, -1);
    URL[] urls = new URL[entries.length];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = new File(entries[i]).toURI().toURL();
    }
    return new URLClassLoader(urls, parent);
  }

  private static void awaitCollection(String situation, Reference<ClassLoader> loader)
      throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(20);
    do {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "With "
                + situation
                + ", the plugin's class loader is still held. The threads are "
                + Thread.getAllStackTraces().keySet());
      }
      System.gc();
    } while (COLLECTED.remove(100) != loader);
  }
}
