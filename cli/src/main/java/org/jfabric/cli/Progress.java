package org.jfabric.cli;

import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on a terminal, which leaves no trace; nothing elsewhere. */
final class Progress implements AutoCloseable {
  private static final int COLUMNS = 78;

  private final @Nullable ProgressBar bar;
  private boolean closed;

  @SuppressWarnings("SystemConsoleNull") // Console.isTerminal() is not in Java 17.
  static Progress of(String task, long total) {
    return new Progress(System.console() != null, task, total);
  }

  static Progress unseen() {
    return new Progress(false, "", 0);
  }

  private Progress(boolean drawn, String task, long total) {
    bar =
        !drawn
            ? null
            : new ProgressBarBuilder()
                .setTaskName(task)
                .setInitialMax(total)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(new DelegatingProgressBarConsumer(this::draw, COLUMNS))
                .build();
  }

  /** Names the step that is under way. */
  void begin(String step) {
    if (bar != null) {
      bar.setExtraMessage(step);
    }
  }

  /** Without a terminal, a line on standard error shows that a long run is alive. */
  void logUnlessDrawn(String line) {
    if (bar == null) {
      System.err.println(line);
    }
  }

  void advance(long steps) {
    if (bar != null) {
      bar.stepBy(steps);
    }
  }

  private synchronized void draw(String line) {
    if (!closed) {
      System.err.print("\r" + line);
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      synchronized (this) {
        closed = true;
        System.err.print("\r" + " ".repeat(COLUMNS) + "\r");
      }
      bar.close();
    }
  }
}
