package org.jfabric.format;

import com.google.common.base.Strings;
import java.util.Locale;
import java.util.Optional;

/**
 * A value from outside the program. The name {@code shm.ring-bytes} is the system property {@code
 * jfabric.shm.ring-bytes}, or else the variable {@code JFABRIC_SHM_RING_BYTES}.
 */
public record Setting(String origin, String text) {
  public static final String PROPERTIES = "jfabric.";
  public static final String VARIABLES = "JFABRIC_";

  /** Returns it without the space around it, unless it is unset or blank. */
  public static Optional<Setting> find(String name) {
    String property = PROPERTIES.concat(name);
    String variable = variable(name);
    String text = Strings.nullToEmpty(System.getProperty(property)).strip();
    if (!text.isEmpty()) {
      return Optional.of(new Setting(property, text));
    }
    text = Strings.nullToEmpty(System.getenv(variable)).strip();
    return text.isEmpty() || isOfKubernetes(variable, text)
        ? Optional.empty()
        : Optional.of(new Setting(variable, text));
  }

  public static String variable(String name) {
    return VARIABLES.concat(name.toUpperCase(Locale.ROOT).replace('-', '_').replace('.', '_'));
  }

  /** Kubernetes sets these in every pod beside a service whose name starts with "jfabric". */
  public static boolean isOfKubernetes(String variable, String text) {
    return (variable.endsWith("_PORT") && text.startsWith("tcp://"))
        || variable.contains("_SERVICE_")
        || variable.contains("_PORT_");
  }
}
