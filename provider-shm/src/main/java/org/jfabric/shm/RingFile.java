package org.jfabric.shm;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jfabric.spi.TransportContext;

/**
 * The file that holds a link's two rings, the dialer's first. It has mode 0600, and a name only
 * until the acceptor has opened it.
 *
 * <p>Pages are written out before they are used, since a page that the system cannot supply would
 * be a bus error. For the same reason it is never truncated: its pages go with the last mapping.
 * Each side locks one byte, which tells a sweep that it is in use.
 */
final class RingFile {
  private static final String PREFIX = "jfabric-";
  private static final Pattern NAME = Pattern.compile(PREFIX + "[0-9]+\\.ring");
  private static final byte[] ZEROS = new byte[64 * 1024];

  private final TransportContext memory;
  private final Path path;
  private final RandomAccessFile file;
  private final int side;
  private final ByteBuffer mapping;
  private final int halfBytes;

  private RingFile(TransportContext memory, Path path, RandomAccessFile file, int side)
      throws IOException {
    long size = file.length();
    if (size < 2L * (Ring.RECORDS + Ring.FIRST_BYTES)
        || size > 2L * (Ring.RECORDS + Ring.MAX_BYTES)
        || size % (2 * Ring.PAGE_BYTES) != 0) {
      throw new IOException("it is not a ring file");
    }
    this.memory = memory;
    this.path = path;
    this.file = file;
    this.side = side;
    halfBytes = (int) (size / 2);
    if (file.getChannel().tryLock(side, 1, false) == null) {
      throw new IOException("another process uses it");
    }
    mapping = memory.map(file.getChannel(), (int) size);
  }

  static RingFile create(TransportContext memory, Path folder, int ringBytes) throws IOException {
    Path path = Files.createTempFile(folder, PREFIX, ".ring");
    RandomAccessFile file = null;
    try {
      file = new RandomAccessFile(path.toFile(), "rw");
      long half = (long) Ring.RECORDS + ringBytes;
      file.setLength(2 * half);
      writeOut(file, 0, Ring.RECORDS + Ring.FIRST_BYTES);
      writeOut(file, half, half + Ring.RECORDS + Ring.FIRST_BYTES);
      return new RingFile(memory, path, file, 0);
    } catch (IOException e) {
      Files.deleteIfExists(path);
      if (file != null) {
        file.close();
      }
      throw new IOException(
          "a ring could not be made in "
              + folder
              + " ("
              + e.getMessage()
              + "). Make room there, or use tcp",
          e);
    }
  }

  static RingFile open(TransportContext memory, Path folder, String name) throws IOException {
    Path path = folder.resolve(NAME.matcher(name).matches() ? name : PREFIX);
    if (!Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS) || !Files.isWritable(path)) {
      throw new IOException(
          "the dialer's ring is not open to the acceptor in "
              + folder
              + ". shm needs one host, one user and one such folder; otherwise use tcp");
    }
    RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
    try {
      RingFile opened = new RingFile(memory, path, file, 1);
      Files.delete(path);
      return opened;
    } catch (IOException e) {
      file.close();
      throw new IOException(path + " could not be mapped (" + e.getMessage() + ")", e);
    }
  }

  /**
   * Deletes the files of links whose two sides were killed within their handshake. One that is
   * older than this process is not its own, whose lock a look would drop.
   */
  static void sweep(Path folder) {
    long started =
        ProcessHandle.current().info().startInstant().orElse(Instant.EPOCH).toEpochMilli();
    File[] rings = folder.toFile().listFiles((parent, name) -> NAME.matcher(name).matches());
    for (File ring : Objects.requireNonNullElse(rings, new File[0])) {
      if (ring.isFile() && ring.lastModified() < started) {
        deleteIfUnlocked(ring.toPath());
      }
    }
  }

  private static void deleteIfUnlocked(Path ring) {
    try (FileChannel file =
        FileChannel.open(ring, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS)) {
      if (file.tryLock() != null) {
        Files.delete(ring);
      }
    } catch (IOException | OverlappingFileLockException e) {
      // It is another user's, or has just been opened or deleted.
    }
  }

  String name() {
    return path.getFileName().toString();
  }

  ByteBuffer outgoing() {
    return mapping.slice(side * halfBytes, halfBytes);
  }

  ByteBuffer incoming() {
    return mapping.slice((1 - side) * halfBytes, halfBytes);
  }

  /** Writes out more of the outgoing ring, and returns whether there was memory for it. */
  boolean tryBackOutgoing(int from, int to) {
    try {
      writeOut(file, (long) side * halfBytes + from, (long) side * halfBytes + to);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** No ring may be touched after it. */
  void close() throws IOException {
    memory.free(mapping);
    try (file) {
      Files.deleteIfExists(path);
    }
  }

  private static void writeOut(RandomAccessFile file, long from, long to) throws IOException {
    file.seek(from);
    for (long at = from; at < to; at += ZEROS.length) {
      file.write(ZEROS, 0, (int) Math.min(ZEROS.length, to - at));
    }
  }
}
