package org.jfabric.engine.link;

/** What a {@link GuardedLink} tells the protocol above it. Whatever these throw breaks the link. */
public interface LinkListener {
  /** Returns who takes the frames. It is asked once, so that no frame makes a detour. */
  FrameListener frames();

  void onBulkSent();

  void onBulkReceived();

  void onTransferDone();

  /** Sends and flushes, and returns whether nothing is left that waits for the link. */
  boolean service();

  /** Room that freed up before the link was armed wakes nobody, so this looks once more. */
  boolean hasWorkAfterArming();

  /** The link takes nothing more. */
  void onFailing();

  /** It has failed and has been drained. If this throws, it is called again. */
  void onBroken(Throwable cause);
}
