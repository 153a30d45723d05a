package org.jfabric.engine.peer;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.progress.Mailbox;
import org.jfabric.engine.session.Session;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link on its way through the handshake. Called on the control thread, which reaches
 * the data path through the mailbox.
 */
final class LinkSetup implements Switchboard.Attachment {
  private final Address remote;
  private final GuardedLink link;
  private final Linker linker;
  private final Teardown teardown;
  private final Timers timers;
  private final Mailbox mailbox;
  private @Nullable Link provided;
  private byte[] name = {};
  private @Nullable Grant given;
  private @Nullable Grant granted;
  private @Nullable RemotePeer peer;
  private @Nullable Session session;

  private interface Step {
    void run() throws IOException;
  }

  LinkSetup(Address remote, GuardedLink link, Linker linker, Teardown teardown, Timers timers) {
    this.remote = remote;
    this.link = link;
    this.linker = linker;
    this.teardown = teardown;
    this.timers = timers;
    mailbox = timers.mailbox();
  }

  void openLink() throws IOException {
    onDataPath(() -> given = linker.reserve());
    inProvider(
        () -> {
          provided =
              requireNonNull(
                  link.transport().provided().openLink(link), "The provider returned no link.");
          name = provided.name();
          checkState(name.length <= Link.MAX_NAME_BYTES, "The link's name is too long.");
        });
  }

  @Override
  public byte[] name() {
    return requireNonNull(given)
        .write(ByteBuffer.allocate(Grant.BYTES + name.length))
        .put(name)
        .array();
  }

  @Override
  public void connect(byte[] otherName) throws IOException {
    inProvider(
        () -> {
          granted = Grant.read(ByteBuffer.wrap(otherName));
          requireNonNull(provided)
              .connect(Arrays.copyOfRange(otherName, Grant.BYTES, otherName.length));
        });
    onDataPath(
        () -> {
          link.use(requireNonNull(provided));
          link.findPaths();
        });
    if (link.bulk() != null) {
      link.transport().scratch().prepare();
    }
  }

  @Override
  public void tryOut(Runnable onArrival, Consumer<String> onFailure) {
    mailbox.run(link::beginTrial);
    new LinkTrial(timers, link, onArrival, onFailure).run();
  }

  @Override
  public void attach(Switchboard.Line line) throws IOException {
    onDataPath(
        () -> {
          peer = linker.attach(remote, link, requireNonNull(given), requireNonNull(granted), line);
          session = peer.session();
        });
  }

  @Override
  public void start() {
    mailbox.run(
        () -> {
          if (session != null && !link.isClosed()) {
            session.scheduler().start();
          }
        });
  }

  @Override
  public void lost(String cause, boolean toldByPeer) {
    mailbox.run(
        () -> {
          if (peer == null || session == null) {
            abandon();
          } else {
            teardown.onLineLost(peer, session, cause, toldByPeer);
          }
        });
  }

  /** Runs a provider's slow step here, outside the lock, if the provider allows that. */
  private void inProvider(Step step) throws IOException {
    guarded(
        () ->
            (link.transport().provided().setsUpLinksInParallel() ? step : viaMailbox(step)).run());
  }

  private void onDataPath(Step step) throws IOException {
    guarded(viaMailbox(step));
  }

  private Step viaMailbox(Step step) {
    return () ->
        mailbox.ask(
            () -> {
              step.run();
              return true;
            });
  }

  private void guarded(Step step) throws IOException {
    if (link.isClosed()) {
      throw new IOException("the link has been closed");
    }
    try {
      step.run();
    } catch (IOException | RuntimeException | Error e) {
      mailbox.run(this::abandon);
      throw new IOException(Closing.describe(e), e);
    }
  }

  /** Closes a link that never became a peer's. */
  private void abandon() {
    if (link.isClosed()) {
      return;
    }
    if (provided != null) {
      link.use(provided);
    }
    link.close();
    if (given != null) {
      linker.giveBack(given);
    }
  }
}
