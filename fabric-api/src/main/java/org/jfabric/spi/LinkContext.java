package org.jfabric.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/**
 * What the engine gives a {@link Link}, and where the link reports. Call it only from inside a call
 * that the engine made. The {@code on} methods never throw, and call nothing back but {@link
 * BulkPath#receive}, {@link BulkPath#sentZeros} and the methods that make and close registrations,
 * loans and borrowed memory. Only {@link #wakeUp} is for any thread.
 */
public interface LinkContext {
  /** Returns true at exactly one end of a link: the one that asked for it. */
  boolean isDialer();

  /**
   * Returns an authenticated, non-blocking TCP connection to the other end, for a provider that
   * {@link Provider#usesSocket}. The engine closes it after the link.
   */
  SocketChannel socket();

  /**
   * Lets a non-blocking channel wake the domain, which then polls this link. The key starts with no
   * interest; the link sets that, and cancels it by closing the channel.
   */
  SelectionKey watch(SelectableChannel channel) throws IOException;

  /**
   * Has this link polled, and ends the domain's sleep: for a link that waits on a native
   * descriptor. Any thread may call it, also after the link has closed.
   */
  void wakeUp();

  /** Takes the next frame. The bytes are needed only during the call. */
  void onFrame(ByteBuffer buffer, int offset, int length);

  /** Reports that the link has finished with the memory of {@link BulkPath#commit}. */
  void onBulkSent();

  /** Reports that the memory of {@link BulkPath#receive} is filled. */
  void onBulkReceived();

  /** Reports the oldest transfer of the {@link OneSidedPath}; from a poll or a flush. */
  void onTransferDone();

  /** Fails this link from where it cannot throw: {@link Transport#poll} or a native callback. */
  void onFailure(IOException cause);
}
