package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;

/** What both sides of a link prove that they know. The space around it does not count. */
public final class Secret {
  static final int PROOF_BYTES = 32;

  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int MAX_FILE_BYTES = 4096;
  private static final String VARIABLE = "JFABRIC_SECRET";
  private static final String FILE_VARIABLE = "JFABRIC_SECRET_FILE";

  private final byte[] key;
  private final String origin;

  private Secret(byte[] bytes, String origin) {
    // ISO 8859-1 keeps every byte, so a file of random bytes is a secret too.
    String text = new String(bytes, ISO_8859_1).replaceFirst("^\u00ef\u00bb\u00bf", "");
    this.key = CharMatcher.anyOf(" \t\r\n").trimFrom(text).getBytes(ISO_8859_1);
    this.origin = origin;
    if (key.length == 0) {
      throw new FabricException(
          "The secret from " + origin + " is empty. Put a long random text there, or remove it.");
    }
  }

  /** Finds the secret of an endpoint in this process. */
  public static Secret find(EndpointOptions options) {
    return find(options, System.getenv(), Path.of(System.getProperty("user.home")));
  }

  static Secret find(EndpointOptions options, Map<String, String> environment, Path home) {
    String given = options.get(EndpointOptions.SECRET);
    // The option falls back on the variable, which is then the origin to name.
    if (!given.isEmpty() && !given.equals(Strings.nullToEmpty(System.getenv(VARIABLE)).strip())) {
      return new Secret(given.getBytes(UTF_8), "the option " + EndpointOptions.SECRET);
    }
    String variable = environment.get(VARIABLE);
    if (variable != null) {
      return new Secret(variable.getBytes(UTF_8), VARIABLE);
    }
    String named = environment.get(FILE_VARIABLE);
    Path file = named == null ? home.resolve(".jfabric").resolve("secret") : Path.of(named.strip());
    String origin = named == null ? file.toString() : file + " (" + FILE_VARIABLE + ")";
    try {
      if (named == null && !Files.exists(file)) {
        if (!home.isAbsolute()) {
          throw new IOException("this user has no home folder");
        }
        create(file);
      }
      return new Secret(read(file), origin);
    } catch (IOException e) {
      throw new FabricException(
          "There is no usable secret in "
              + origin
              + " ("
              + e
              + "). Set "
              + VARIABLE
              + ", or set "
              + FILE_VARIABLE
              + " to a file that this user can read.",
          e);
    }
  }

  private static byte[] read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = new byte[MAX_FILE_BYTES + 1];
      int length = in.readNBytes(bytes, 0, bytes.length); // This form never seeks, so a pipe works.
      if (length > MAX_FILE_BYTES) {
        throw new IOException("it is longer than " + MAX_FILE_BYTES + " bytes");
      }
      return Arrays.copyOf(bytes, length);
    }
  }

  /** Without POSIX permissions, as on Windows, the file is as private as the home folder. */
  private static void create(Path file) throws IOException {
    Path folder = file.getParent();
    if (file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    } else {
      Files.createDirectories(folder);
    }
    Path draft = Files.createTempFile(folder, "secret", null); // Mode 0600.
    try {
      Files.writeString(draft, HexFormat.of().formatHex(randomBytes(32)) + "\n");
      publish(draft, file);
    } catch (FileAlreadyExistsException e) {
      // Another process was first, and its secret stands.
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /**
   * A hard link publishes the file whole and never replaces one, also on a shared file system. Some
   * file systems, such as FAT, have none, and there a move is the nearest thing.
   */
  private static void publish(Path draft, Path file) throws IOException {
    try {
      Files.createLink(file, draft);
    } catch (UnsupportedOperationException | FileSystemException e) {
      Files.move(draft, file); // This too refuses a file that exists.
    }
  }

  static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** The purpose keeps one side's proof from being played back as the other's. */
  byte[] prove(String purpose, byte[] dialerNonce, byte[] acceptorNonce) {
    return Hashing.hmacSha256(key)
        .newHasher()
        .putString(purpose, UTF_8)
        .putBytes(dialerNonce)
        .putBytes(acceptorNonce)
        .hash()
        .asBytes();
  }

  /** Returns the sentences that explain a mismatch from this side. */
  String mismatch() {
    return "its secret differs from this side's, which came from "
        + origin
        + ". Give both sides the same one";
  }
}
