package org.jfabric.engine.link;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.progress.Source;
import org.jfabric.spi.BulkPath;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jspecify.annotations.Nullable;

/**
 * A provider's link, guarded: whatever the link or the peer does wrong is recorded here, and the
 * next service ends the peer. So nothing is torn down in the middle of a provider's call.
 */
public final class GuardedLink extends Source implements LinkContext {
  /** Bounds the polls of a broken link, in case its peer goes on sending. */
  private static final int DRAIN_POLLS = 100_000;

  private final Reactor reactor;
  private final OpenTransport transport;
  private final boolean dialer;
  private final @Nullable SocketChannel socket;
  private final Runnable heat;
  private @Nullable Link link;
  private @Nullable BulkPath bulk;
  private @Nullable OneSidedPath oneSided;
  private @Nullable LinkListener listener;
  private @Nullable FrameListener frames;
  private @Nullable LinkListener ending;
  private @Nullable Throwable failure;
  private boolean takesInput = true;
  private boolean closed;
  private long moves;
  private long frameBytes;
  private boolean onTrial;
  private boolean passedTrial;

  public GuardedLink(
      Reactor reactor, OpenTransport transport, boolean dialer, @Nullable SocketChannel socket)
      throws IOException {
    this.reactor = reactor;
    this.transport = transport;
    this.dialer = dialer;
    this.socket = socket;
    heat = () -> reactor.heat(this);
    transport.add(this);
  }

  /** Takes over the provider's link, which is closed with this one. */
  public void use(Link opened) {
    link = opened;
  }

  /** Learns the paths of a link that has connected. */
  public void findPaths() {
    bulk = link().bulk();
    oneSided = link().oneSided();
  }

  private Link link() {
    return requireNonNull(link);
  }

  public OpenTransport transport() {
    return transport;
  }

  public @Nullable BulkPath bulk() {
    return bulk;
  }

  public @Nullable OneSidedPath oneSided() {
    return oneSided;
  }

  /** Has it polled from now on. */
  public void start(LinkListener started) {
    listener = started;
    frames = started.frames();
    onTrial = false;
    reactor.addLink(this);
    if (failure != null) {
      schedule();
    }
  }

  /** Has the next poll service it. */
  public void schedule() {
    reactor.schedule(this);
  }

  /**
   * Moves its data once, whether or not anybody polls. Not to be called from a poll of the links.
   */
  public void pollNow() {
    reactor.pollOnly(this);
  }

  public boolean isBroken() {
    return failure != null;
  }

  public @Nullable Throwable failure() {
    return failure;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Returns a number that grows with all that arrives, to tell when the link has been drained. */
  public long arrivals() {
    return moves + frameBytes;
  }

  /** Returns the length of all frames that its session has been given. */
  public long frameBytes() {
    return frameBytes;
  }

  public void beginTrial() {
    onTrial = true;
  }

  public boolean isOnTrial() {
    return onTrial && !closed;
  }

  public boolean hasPassedTrial() {
    return passedTrial;
  }

  /** Returns null if the provider refuses the memory at this offset, or the link has broken. */
  public BulkPath.@Nullable Registration registration(Region region, long offset) {
    if (oneSided != null && region.isMappedFile()) {
      return null; // A device pins what it registers, and a file may be far larger than memory.
    }
    try {
      return transport.registration(region, offset, requireNonNull(bulk));
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return null;
    }
  }

  /** Registers scratch, ahead of anything that could use up the memory that can be locked. */
  public void reserveScratch() throws IOException {
    transport.reserveScratch(requireNonNull(bulk));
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
  public @Nullable ByteBuffer reserve(int length) {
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
  public boolean commit() {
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
  public boolean flush() {
    try {
      return failure == null && link().flush();
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return false;
    }
  }

  /** Returns the provider's count of what has arrived, or 0. */
  public long intake() {
    try {
      return failure == null ? link().intake() : 0;
    } catch (RuntimeException | Error e) {
      breakOutput(e);
      return 0;
    }
  }

  /** Returns whether the provider knows all to be at the other end. Nothing may be sent after. */
  public boolean hasDelivered() {
    try {
      return failure == null && link().hasDelivered();
    } catch (IOException | RuntimeException | Error e) {
      breakOutput(e);
      return false;
    }
  }

  /** Ends the link after what has already arrived has been taken in. */
  public void breakOutput(Throwable cause) {
    if (failure == null) {
      failure = cause;
      if (listener != null) {
        listener.onFailing();
        reactor.schedule(this);
      }
    }
  }

  /** Ends the link, and takes in nothing more. */
  public void breakInput(Throwable cause) {
    takesInput = false;
    breakOutput(cause);
  }

  @Override
  protected boolean poll() {
    return hasScratch() && takeIn();
  }

  /** A bulk payload may come that has no place, so the link waits while scratch is allocated. */
  public boolean hasScratch() {
    return bulk == null || transport.scratch().isReady();
  }

  /** Takes in what has arrived, and returns whether anything moved. */
  @CanIgnoreReturnValue
  public boolean takeIn() {
    try {
      if (!takesInput || !link().poll()) {
        return false;
      }
      moves++;
    } catch (IOException | RuntimeException | Error e) {
      breakInput(e);
    }
    return true;
  }

  @Override
  protected boolean arm() {
    try {
      return failure != null
          || !hasScratch()
          || link().arm()
          || requireNonNull(listener).hasWorkAfterArming();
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
    LinkListener current = requireNonNull(listener);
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
    for (int polls = 0; polls < DRAIN_POLLS && takeIn(); polls++) {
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

  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    takesInput = false;
    if (failure == null) {
      failure = new IOException("it has been closed");
    }
    if (link != null) {
      Closing.quietly(link::close);
    }
    Closing.quietly(socket);
    link = null;
    listener = null;
    frames = null;
    transport.remove(this);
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
    reactor.wakeUp(heat);
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    if (takesInput) {
      try {
        if (frames != null) {
          frameBytes += length;
          frames.onFrame(buffer, offset, length);
        } else {
          checkState(onTrial, "A frame came before the link had connected.");
          passedTrial = true;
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
        requireNonNull(listener).onBulkSent();
      } catch (RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onBulkReceived() {
    if (takesInput) {
      moves++;
      try {
        requireNonNull(listener).onBulkReceived();
      } catch (RuntimeException | Error e) {
        breakInput(e);
      }
    }
  }

  @Override
  public void onTransferDone() {
    if (!closed) {
      moves++;
      try {
        requireNonNull(listener).onTransferDone();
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
