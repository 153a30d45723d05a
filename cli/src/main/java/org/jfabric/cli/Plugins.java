package org.jfabric.cli;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jfabric.Fabric;
import org.jfabric.api.Info;
import picocli.CommandLine;

/** Further jars in which to look for providers. */
final class Plugins {
  @CommandLine.Option(
      names = "--classpath",
      paramLabel = "JARS",
      description = "Jars or folders with further providers, separated as in a class path.")
  String classpath = "";

  /** Returns the entries, with {@code folder/*} expanded as the java command does. */
  List<Path> entries() {
    List<Path> entries = new ArrayList<>();
    for (String entry :
        Splitter.on(File.pathSeparatorChar).trimResults().omitEmptyStrings().split(classpath)) {
      boolean allJars = entry.endsWith("*");
      File file =
          new File(allJars ? entry.substring(0, entry.length() - 1) : entry).getAbsoluteFile();
      File[] found =
          allJars ? file.listFiles((folder, name) -> name.endsWith(".jar")) : new File[] {file};
      checkArgument(
          found != null && file.exists(),
          "%s, in --classpath, does not exist. Give jars or folders, separated by '%s'.",
          entry,
          File.pathSeparator);
      Arrays.stream(found).sorted().map(File::toPath).forEach(entries::add);
    }
    return entries;
  }

  /** Returns the jars that cannot be read, which a class loader passes over in silence. */
  private List<Info> damaged() {
    List<Info> damaged = new ArrayList<>();
    for (Path entry : entries().stream().filter(Files::isRegularFile).toList()) {
      try {
        new JarFile(entry.toFile()).close();
      } catch (IOException e) {
        damaged.add(
            new Info(
                entry.toString(),
                false,
                "it is not a readable jar (" + e.getMessage() + "). Build or copy it again.",
                Set.of(),
                List.of(),
                List.of()));
      }
    }
    return damaged;
  }

  /** Returns all that discovery finds, and the damaged jars. */
  List<Info> providers() {
    return Stream.concat(Fabric.providers().stream(), damaged().stream()).toList();
  }

  /** Lets discovery on this thread find them. */
  void load() {
    List<URL> urls = new ArrayList<>();
    for (Path entry : entries()) {
      try {
        urls.add(entry.toUri().toURL());
      } catch (MalformedURLException e) {
        throw new UncheckedIOException(e);
      }
    }
    Thread.currentThread()
        .setContextClassLoader(
            new URLClassLoader(urls.toArray(URL[]::new), Plugins.class.getClassLoader()));
  }

  /** Returns the class path for a second process. */
  String fullClasspath() {
    return Stream.concat(
            Stream.of(System.getProperty("java.class.path")),
            entries().stream().map(Path::toString))
        .collect(Collectors.joining(File.pathSeparator));
  }
}
