package org.jfabric.engine.peer;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.progress.Mailbox;

/**
 * Runs tasks on the data path later. The control thread leaves each in the mailbox when it is due.
 */
public record Timers(ControlLoop control, Mailbox mailbox) {
  @CanIgnoreReturnValue
  ControlLoop.Timer later(Duration delay, Runnable task) {
    return control.schedule(delay, () -> mailbox.run(task));
  }
}
