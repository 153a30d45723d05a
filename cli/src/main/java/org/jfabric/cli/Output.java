package org.jfabric.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.FormatMethod;
import com.google.gson.GsonBuilder;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Locale;
import picocli.CommandLine;

/** Chooses between text for people and one JSON document. */
final class Output {
  @CommandLine.Option(
      names = "--json",
      description = "Prints one JSON document and nothing else on standard output.")
  boolean json;

  static void printJson(Object document) {
    // The script has moved standard output, so that nothing else can print there.
    PrintStream out =
        "0".equals(System.getProperty("org.jfabric.cli.jsonDescriptor"))
            ? new PrintStream(new FileOutputStream(FileDescriptor.in), false, UTF_8)
            : System.out;
    out.writeBytes(
        (new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(document)
                + "\n")
            .getBytes(UTF_8));
    out.flush();
  }

  /** Prints the document if JSON was asked for. */
  void document(Object document) {
    if (json) {
      printJson(document);
    }
  }

  /** Prints a line unless JSON was asked for. */
  @FormatMethod
  void line(String format, Object... values) {
    if (!json) {
      System.out.println(String.format(Locale.ROOT, format, values));
    }
  }
}
