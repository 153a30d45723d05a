package org.jfabric.shm;

import java.io.File;
import java.nio.file.Path;

/**
 * How far one endpoint's busy rings grow. A ring that is larger than the reader's own cache is
 * faster, since the writer need not take its lines from there. Several rings outgrow that cache
 * together, so each further one gets less. It is used under the domain's lock, so not in a set-up.
 */
final class Growth {
  private static final int LEAST_SHARE = 8;

  /** So that a small folder keeps room for new links. */
  private static final int SHARE_OF_FREE_SPACE = 32;

  private final File folder;
  private int grown;

  Growth(Path folder) {
    this.folder = folder.toFile();
  }

  /** Returns the size for another ring, in whole pages. */
  int take(int mostBytes) {
    grown++;
    return (int)
            Math.min(
                mostBytes / Math.min(grown, LEAST_SHARE),
                folder.getUsableSpace() / SHARE_OF_FREE_SPACE)
        & -Ring.PAGE_BYTES;
  }

  void give() {
    grown--;
  }
}
