package org.jfabric.cli;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jfabric.api.FabricException;

/** Writes a conformance report in the format that CI servers read: a suite for each provider. */
final class JunitXml {
  /** What XML 1.0 cannot hold even escaped, and a crashing provider may well print. */
  private static final Pattern FORBIDDEN =
      Pattern.compile("[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]");

  private final XMLStreamWriter xml;

  private JunitXml(XMLStreamWriter xml) {
    this.xml = xml;
  }

  static boolean canWrite(Path file) {
    return !Files.isDirectory(file)
        && Files.isWritable(Files.exists(file) ? file : file.toAbsolutePath().resolveSibling("."));
  }

  static void write(ConformanceReport report, Path file) {
    try (Writer out = Files.newBufferedWriter(file)) {
      new JunitXml(XMLOutputFactory.newFactory().createXMLStreamWriter(out)).document(report);
    } catch (IOException | XMLStreamException e) {
      throw new FabricException(
          file + " could not be written (" + e + "). Give --junit-xml another file.", e);
    }
  }

  private void document(ConformanceReport report) throws XMLStreamException {
    xml.writeStartDocument("UTF-8", "1.0");
    start("testsuites");
    for (List<ConformanceReport.Row> rows :
        ConformanceReport.by(ConformanceReport.Row::provider, report.rules()).values()) {
      start(
          "testsuite",
          "name",
          rows.get(0).provider(),
          "tests",
          rows.size(),
          "failures",
          ConformanceReport.count(rows, ConformanceReport.FAILED),
          "skipped",
          rows.stream().filter(ConformanceReport.Row::isLeftOut).count());
      for (ConformanceReport.Row row : rows) {
        start(
            "testcase",
            "classname",
            row.provider() + "." + row.group(),
            "name",
            row.id() + " " + row.title(),
            "time",
            row.seconds());
        if (!row.outcome().equals(ConformanceReport.PASSED)) {
          problem(
              row.outcome().equals(ConformanceReport.FAILED),
              row.reason(),
              row.details() + "To repeat it: " + row.repeat());
        }
        xml.writeEndElement();
      }
      xml.writeEndElement();
    }
    for (ConformanceReport.NotRun entry : report.notRun()) {
      start(
          "testsuite",
          "name",
          entry.provider(),
          "tests",
          1,
          "failures",
          entry.required() ? 1 : 0,
          "skipped",
          entry.required() ? 0 : 1);
      start("testcase", "classname", entry.provider(), "name", "the provider can be tested");
      problem(entry.required(), entry.reason(), "");
      xml.writeEndElement();
      xml.writeEndElement();
    }
    xml.writeEndDocument();
    xml.flush();
  }

  private void problem(boolean failure, String message, String text) throws XMLStreamException {
    start(failure ? "failure" : "skipped", "message", message);
    xml.writeCharacters(allowed(text));
    xml.writeEndElement();
  }

  private void start(String element, Object... namesAndValues) throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      xml.writeAttribute(namesAndValues[i].toString(), allowed(namesAndValues[i + 1].toString()));
    }
  }

  private static String allowed(String text) {
    return FORBIDDEN.matcher(text).replaceAll("?");
  }
}
