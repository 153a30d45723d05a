package org.jfabric.engine.session;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.util.function.Consumer;
import org.jfabric.api.OperationKind;
import org.jfabric.engine.flow.ReceiveCredits;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.link.FrameListener;
import org.jfabric.engine.link.GuardedLink;
import org.jfabric.engine.link.LinkListener;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.message.RendezvousReceiver;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.rma.LeaseGrantor;

/** One link, from its start to its close, and what the layers above can ask of its protocols. */
public final class Session implements LinkListener {
  private final GuardedLink link;
  private final Protocols protocols;
  private final Receipts receipts;
  private final SendScheduler scheduler;
  private final FrameDispatcher dispatcher;
  private final Consumer<Throwable> onBroken;

  Session(
      GuardedLink link,
      Protocols protocols,
      Receipts receipts,
      SendScheduler scheduler,
      FrameDispatcher dispatcher,
      Consumer<Throwable> onBroken) {
    this.link = link;
    this.protocols = protocols;
    this.receipts = receipts;
    this.scheduler = scheduler;
    this.dispatcher = dispatcher;
    this.onBroken = onBroken;
  }

  public GuardedLink link() {
    return link;
  }

  public SendScheduler scheduler() {
    return scheduler;
  }

  public Receipts receipts() {
    return receipts;
  }

  /** Gives the peer a sign of life, and returns whether that has left. */
  @CanIgnoreReturnValue
  public boolean sendHeartbeat() {
    return scheduler.sendReceipt(receipts.taken());
  }

  /**
   * Asks the provider, in place of a peer that does not answer, whether all that was promised is at
   * the other end. Once there is nothing left to write, this ends the sending for good.
   */
  public void confirmByProvider() {
    if (receipts.promised() <= receipts.written() && link.flush()) {
      scheduler.mute();
      if (link.hasDelivered()) {
        receipts.confirm(receipts.written());
      }
    }
  }

  public RendezvousReceiver receiver() {
    return protocols.rendezvousReceiver();
  }

  public LeaseGrantor leasesGranted() {
    return protocols.leasesGranted();
  }

  public SendCredits sendCredits() {
    return protocols.outbound();
  }

  public ReceiveCredits receiveCredits() {
    return protocols.inbound();
  }

  public boolean isFull() {
    return protocols.writer().isBlocked();
  }

  public boolean hasHeardGoodbye() {
    return dispatcher.hasHeardGoodbye();
  }

  /** Returns whether the peer has a hold on the region's bytes. */
  public boolean holds(Region region) {
    return protocols.outgoing().holdsForPeer(region)
        || protocols.incoming().holdsForPeer(region)
        || protocols.leasesGranted().holds(region);
  }

  /**
   * Ends an operation that has started, as its protocol does. If a device has its memory, it ends
   * only when that lets go. It may be called again meanwhile.
   */
  public void abort(Op op) {
    try {
      protocols.outgoing().reclaim(op);
      protocols.incoming().reclaim(op);
      if (op.stage() == Stage.FREE || op.stage() == Stage.ENDING || link.isBroken()) {
        return;
      }
      if (op.kind().isReceive()) {
        protocols.rendezvousReceiver().abort(op);
      } else if (op.kind() == OperationKind.SEND) {
        protocols.rendezvousSender().abort(op);
      } else {
        protocols.initiator().abort(op);
      }
      protocols.writer().wake(); // It may have held up others.
    } catch (IOException | RuntimeException | Error e) {
      link.breakInput(e);
    }
  }

  /** After this, the link touches no region. */
  public void close() {
    scheduler.closeBundle();
    link.close();
    protocols.outgoing().close();
    protocols.incoming().close();
    protocols.leasesGranted().close();
  }

  @Override
  public FrameListener frames() {
    return dispatcher;
  }

  @Override
  public void onBulkSent() {
    protocols.writer().onBulkSent();
    protocols.outgoing().onSent();
  }

  @Override
  public void onBulkReceived() {
    protocols.incoming().onReceived();
    dispatcher.wakeIfDue();
  }

  @Override
  public void onTransferDone() {
    protocols.natives().onDone();
    dispatcher.wakeIfDue();
  }

  @Override
  public boolean service() {
    return scheduler.service();
  }

  @Override
  public boolean hasWorkAfterArming() {
    return scheduler.hasWorkAfterArming();
  }

  @Override
  public void onFailing() {
    scheduler.closeBundle();
  }

  @Override
  public void onBroken(Throwable cause) {
    onBroken.accept(cause);
  }

  @Override
  public String toString() {
    return protocols.outbound()
        + "; "
        + protocols.leasesGranted().size()
        + " leases granted and "
        + protocols.leasesHeld().size()
        + " held";
  }
}
