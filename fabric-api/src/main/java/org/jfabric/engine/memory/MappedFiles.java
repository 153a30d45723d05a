package org.jfabric.engine.memory;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import org.jfabric.api.FabricException;
import org.jfabric.engine.offheap.Block;
import org.jfabric.engine.offheap.Shortage;

/** Maps a range of a file as a row of blocks. */
final class MappedFiles {
  private MappedFiles() {}

  static List<Block> map(Path file, FileChannel.MapMode mode, long position, long size) {
    checkArgument(position >= 0, "A file has no position %s. Give 0 or more.", position);
    Set<StandardOpenOption> access =
        mode == FileChannel.MapMode.READ_ONLY
            ? Set.of(StandardOpenOption.READ)
            : Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE);
    boolean interrupted = Thread.interrupted(); // It would close the channel.
    try (FileChannel channel = FileChannel.open(file, access)) {
      if (size > channel.size() - position) {
        throw new FabricException(
            file
                + " has "
                + channel.size()
                + " bytes, too few to map "
                + size
                + " from position "
                + position
                + ". Map less, or grow the file first.");
      }
      return Chunk.blocks(size, (at, bytes) -> Block.map(channel, mode, position + at, bytes));
    } catch (Shortage e) {
      throw new FabricException(file + " cannot be mapped: " + e.getMessage() + ".");
    } catch (IOException e) {
      throw new FabricException(
          file
              + " cannot be mapped "
              + mode
              + " ("
              + e
              + "). Name a regular file that exists and that this user may open so.",
          e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
