package org.jfabric.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.math.DoubleMath;
import com.google.common.math.LongMath;
import java.io.IOException;
import java.io.StringWriter;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/**
 * Figures against message size, on two logarithmic axes, as SVG. It is drawn without AWT, which a
 * cluster's JDK often cannot load. The first series stands out. For one thread at a time.
 */
public final class Chart {
  private static final int WIDTH = 760;
  private static final int HEIGHT = 420;
  private static final int LEFT = 84;
  private static final int RIGHT = 610;
  private static final int TOP = 44;
  private static final int BOTTOM = 364;
  private static final int MOST_SIZE_LABELS = 9;

  /** Okabe and Ito's, which stay apart under colour blindness. */
  private static final List<String> COLOURS =
      List.of("#d55e00", "#56b4e9", "#0072b2", "#e69f00", "#009e73", "#cc79a7");

  private final String title;
  private final String unit;
  private final Map<String, TreeMap<Long, Double>> series = new LinkedHashMap<>();

  /** Maps the logarithms from low to high onto pixels. */
  private record Axis(double low, double high, int from, int to) {
    double at(double logarithm) {
      return from + (to - from) * (high == low ? 0.5 : (logarithm - low) / (high - low));
    }
  }

  /** Starts an empty chart. */
  public Chart(String title, String unit) {
    this.title = title;
    this.unit = unit;
  }

  /** Returns a size as people write it. */
  public static String bytes(long size) {
    int power = size == 0 ? 0 : Math.min(3, Long.numberOfTrailingZeros(size) / 10);
    return (size >> (10 * power)) + " " + List.of("B", "KiB", "MiB", "GiB").get(power);
  }

  /** Adds a point, unless a logarithmic axis has no place for it. */
  public void add(String name, long size, double value) {
    if (size > 0 && value > 0) {
      series.computeIfAbsent(name, unused -> new TreeMap<>()).put(size, value);
    }
  }

  /** Replaces the file. */
  public void write(Path file) throws IOException {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter svg = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      open(
          svg,
          "svg",
          "xmlns",
          "http://www.w3.org/2000/svg",
          "width",
          WIDTH,
          "height",
          HEIGHT,
          "font-family",
          "sans-serif",
          "font-size",
          12);
      shape(svg, "rect", "width", WIDTH, "height", HEIGHT, "fill", "white");
      label(svg, title, "x", LEFT, "y", 26, "font-size", 16);
      label(
          svg, "message size", "x", (LEFT + RIGHT) / 2, "y", HEIGHT - 14, "text-anchor", "middle");
      label(
          svg,
          unit,
          "transform",
          "translate(18 " + (TOP + BOTTOM) / 2 + ") rotate(-90)",
          "text-anchor",
          "middle");
      Axis sizes = drawSizes(svg);
      Axis values = drawValues(svg);
      List<String> names = List.copyOf(series.keySet());
      for (int index = names.size() - 1; index >= 0; index--) {
        drawSeries(svg, names.get(index), index, sizes, values);
      }
      svg.writeEndDocument();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    Files.writeString(file, text + "\n");
  }

  private Axis drawSizes(XMLStreamWriter svg) throws XMLStreamException {
    List<Long> all =
        series.values().stream().flatMap(points -> points.keySet().stream()).sorted().toList();
    int low = LongMath.log2(all.isEmpty() ? 1 : all.get(0), RoundingMode.FLOOR);
    int high = LongMath.log2(all.isEmpty() ? 1 : Iterables.getLast(all), RoundingMode.CEILING);
    Axis axis = new Axis(low, high, LEFT, RIGHT);
    for (int power = high; power >= low; power -= 1 + (high - low) / MOST_SIZE_LABELS) {
      shape(
          svg,
          "line",
          "x1",
          axis.at(power),
          "x2",
          axis.at(power),
          "y1",
          TOP,
          "y2",
          BOTTOM,
          "stroke",
          "#ddd");
      label(
          svg, bytes(1L << power), "x", axis.at(power), "y", BOTTOM + 18, "text-anchor", "middle");
    }
    return axis;
  }

  private Axis drawValues(XMLStreamWriter svg) throws XMLStreamException {
    List<Double> all =
        series.values().stream().flatMap(points -> points.values().stream()).sorted().toList();
    int low = (int) Math.floor(Math.log10(all.isEmpty() ? 1 : all.get(0)));
    int high =
        Math.max(low + 1, (int) Math.ceil(Math.log10(all.isEmpty() ? 1 : Iterables.getLast(all))));
    Axis axis = new Axis(low, high, BOTTOM, TOP);
    for (int power = low; power <= high; power++) {
      for (int digit : power < high && high - low < 4 ? List.of(1, 2, 5) : List.of(1)) {
        double y = axis.at(power + Math.log10(digit));
        shape(svg, "line", "x1", LEFT, "x2", RIGHT, "y1", y, "y2", y, "stroke", "#ddd");
        label(
            svg,
            String.format(
                Locale.ROOT, "%,." + Math.max(0, -power) + "f", digit * Math.pow(10, power)),
            "x",
            LEFT - 6,
            "y",
            y + 4,
            "text-anchor",
            "end",
            "font-size",
            10);
      }
    }
    return axis;
  }

  private void drawSeries(XMLStreamWriter svg, String name, int index, Axis sizes, Axis values)
      throws XMLStreamException {
    String colour = COLOURS.get(index % COLOURS.size());
    int width = index == 0 ? 3 : 1;
    StringBuilder line = new StringBuilder();
    for (Map.Entry<Long, Double> point : requireNonNull(series.get(name)).entrySet()) {
      double x = sizes.at(DoubleMath.log2(point.getKey().doubleValue()));
      double y = values.at(Math.log10(point.getValue()));
      line.append(text(x)).append(',').append(text(y)).append(' ');
      shape(svg, "circle", "cx", x, "cy", y, "r", 1.5 + width / 2.0, "fill", colour);
    }
    shape(svg, "polyline", "points", line, "fill", "none", "stroke", colour, "stroke-width", width);
    int y = TOP + 10 + 20 * index;
    shape(
        svg,
        "line",
        "x1",
        RIGHT + 14,
        "x2",
        RIGHT + 36,
        "y1",
        y,
        "y2",
        y,
        "stroke",
        colour,
        "stroke-width",
        width + 1);
    label(svg, name, "x", RIGHT + 42, "y", y + 4);
  }

  private static void label(XMLStreamWriter svg, String text, Object... attributes)
      throws XMLStreamException {
    open(svg, "text", attributes);
    svg.writeCharacters(text);
    svg.writeEndElement();
  }

  private static void shape(XMLStreamWriter svg, String element, Object... attributes)
      throws XMLStreamException {
    open(svg, element, attributes);
    svg.writeEndElement();
  }

  private static void open(XMLStreamWriter svg, String element, Object... attributes)
      throws XMLStreamException {
    svg.writeCharacters(element.equals("svg") ? "" : "\n");
    svg.writeStartElement(element);
    for (int i = 0; i < attributes.length; i += 2) {
      svg.writeAttribute(attributes[i].toString(), text(attributes[i + 1]));
    }
  }

  private static String text(Object value) {
    return value instanceof Double number
        ? String.format(Locale.ROOT, "%.1f", number)
        : value.toString();
  }
}
