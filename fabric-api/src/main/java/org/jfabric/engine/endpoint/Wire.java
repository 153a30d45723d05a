package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.flow.UnmatchedBudget;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.progress.Source;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/**
 * A provider's link, guarded: whatever the link or the peer does wrong is recorded here, and the
 * next service ends the peer. So nothing is torn down in the middle of a provider's call.
 */
final class Wire extends Source implements LinkContext {
  /** Bounds the polls of a broken link, in case its peer goes on sending. */
  private static final int DRAIN_POLLS = 100_000;

  /** What the peer may send ahead over this link. */
  final Grant grant;

  private final UnmatchedBudget budget;
  private final Reactor reactor;
  final OpenTransport transport;
  private final boolean dialer;
  private final @Nullable SocketChannel socket;
  private @Nullable Link link;
  private @Nullable Session session;
  private @Nullable Session ending;
  private @Nullable Throwable failure;
  private boolean takesInput = true;
  private boolean closed;

  /** Grows with everything that arrives, to tell when a link has been drained. */
  long arrivals;

  private boolean onTrial;
  boolean heardOnTrial;

  Wire(Core core, OpenTransport transport, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    Grant reserved = core.budget.reserve();
    if (reserved == null) {
      throw new IOException(
          "the endpoint has no memory for another peer's unmatched messages. Receive them, remove"
              + " peers, or raise its option "
              + EndpointOptions.UNMATCHED_TOTAL_BYTES);
    }
    grant = reserved;
    budget = core.budget;
    reactor = core.reactor;
    this.transport = transport;
    this.dialer = dialer;
    this.socket = socket;
    transport.wires.add(this);
  }

  void use(Link opened) {
    link = requireNonNull(opened, "The provider returned no link.");
  }

  Link link() {
    return requireNonNull(link);
  }

  void start(Session started) {
    session = started;
    onTrial = false;
    reactor.addLink(this);
    if (failure != null) {
      reactor.schedule(this);
    }
  }

  void schedule() {
    reactor.schedule(this);
  }

  boolean isBroken() {
    return failure != null;
  }

  void beginTrial() {
    onTrial = true;
  }

  boolean isOnTrial() {
    return onTrial && !closed;
  }

  @Nullable Throwable failure() {
    return failure;
  }

  boolean isClosed() {
    return closed;
  }

  /** Returns 0 once the link is broken. */
  int maxFrameBytes() {
    try {
      int bytes = link().maxFrameBytes();
      if (bytes < Link.MIN_FRAME_BYTES) {
        throw new IOException("the provider's frames of " + bytes + " bytes are too short");
      }
      return bytes;
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return 0;
    }
  }

  /** Returns null if the link is full or broken. */
  @Nullable ByteBuffer claim(int length) {
    if (failure != null) {
      return null;
    }
    try {
      ByteBuffer frame = link().claim(length);
      if (frame != null && frame.remaining() < length) {
        throw new IOException("the provider gave less room than was claimed");
      }
      return frame;
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return null;
    }
  }

  /** Returns false if the link broke. */
  boolean commit() {
    try {
      link().commit();
      return true;
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return false;
    }
  }

  /** Returns whether all has left. */
  @CanIgnoreReturnValue
  boolean flush() {
    try {
      return failure == null && link().flush();
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return false;
    }
  }

  /** Ends the link after what has already arrived has been taken in. */
  void breakOutput(Throwable cause) {
    if (failure == null) {
      failure = cause;
      if (session != null) {
        session.bundle.close();
        reactor.schedule(this);
      }
    }
  }

  /** Ends the link, and takes in nothing more. */
  void breakInput(Throwable cause) {
    takesInput = false;
    breakOutput(cause);
  }

  @Override
  @CanIgnoreReturnValue
  protected boolean poll() {
    try {
      if (!takesInput || !link().poll()) {
        return false;
      }
      arrivals++;
    } catch (IOException | RuntimeException | Error e) {
      breakInput(e);
    }
    return true;
  }

  @Override
  protected boolean arm() {
    try {
      return failure != null || link().arm() || requireNonNull(session).hasWorkAfterArming();
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return true;
    }
  }

  @Override
  protected void disarm() {
    try {
      link().disarm();
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
    }
  }

  @Override
  protected boolean service() {
    if (closed) {
      return finishEnding();
    }
    Session current = requireNonNull(session);
    boolean done = false;
    try {
      done = failure == null && current.service();
    } catch (RuntimeException | Error e) {
      breakOutput(e);
    }
    Throwable cause = failure;
    if (cause == null) {
      return done;
    }
    for (int polls = 0; polls < DRAIN_POLLS && poll(); polls++) {
      reactor.noteMovement();
    }
    ending = current;
    return finishEnding();
  }

  /** If this throws, the link stays scheduled, and the next poll tries again. */
  private boolean finishEnding() {
    if (ending != null) {
      ending.onBroken(requireNonNull(failure));
      ending = null;
    }
    return true;
  }

  void close() {
    if (closed) {
      return;
    }
    closed = true;
    takesInput = false;
    if (link != null) {
      Closing.quietly(link::close);
    }
    Closing.quietly(socket);
    link = null;
    session = null;
    budget.release(grant);
    transport.wires.remove(this);
    reactor.removeLink(this);
  }

  @Override
  public boolean isDialer() {
    return dialer;
  }

  @Override
  public SocketChannel socket() {
    if (socket == null) {
      throw new IllegalStateException(
          "The link has no socket. Make the provider's usesSocket() return true.");
    }
    return socket;
  }

  @Override
  public SelectionKey watch(SelectableChannel channel) throws IOException {
    return reactor.watch(channel, this);
  }

  @Override
  public void wakeUp() {
    reactor.wakeUp(this);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (takesInput) {
      arrivals++;
      try {
        if (session != null) {
          session.inbox.onFrame(buffer, offset, length);
        } else {
          checkState(onTrial, "A frame came before the link had connected.");
          heardOnTrial = true;
        }
      } catch (IOException | RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onBulkSent() {
    if (!closed) {
      try {
        requireNonNull(session).payloads.onSent();
      } catch (RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onBulkReceived() {
    if (takesInput) {
      arrivals++;
      try {
        requireNonNull(session).inbox.onBulkReceived();
      } catch (RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onTransferDone() {
    if (!closed) {
      arrivals++;
      try {
        requireNonNull(session).onTransferDone();
      } catch (RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onFailure(IOException cause) {
    if (!closed) {
      breakOutput(cause);
    }
  }
}
