package org.jfabric.engine.message;

import org.jfabric.api.Status;
import org.jfabric.engine.flow.PeerAccount;
import org.jfabric.engine.match.MatchKey;
import org.jfabric.engine.op.OpPeer;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/** What messages need of their sender. All but {@link #canonical} are for the canonical one. */
public interface MessagePeer extends OpPeer {
  @Override
  MessagePeer canonical();

  /** Returns what stands for it in matching. */
  long number();

  /** Returns the {@link MatchKey} of a source, or with none of any, and a message's flags. */
  static long key(@Nullable MessagePeer source, int flags) {
    long key =
        MatchKey.of(
            source == null ? MatchKey.ANY_SOURCE : source.canonical().number(),
            Frame.has(flags, Frame.TAGGED));
    return Frame.has(flags, Frame.SIDE) ? MatchKey.onSideChannel(key) : key;
  }

  PeerAccount account();

  Tally tally();

  /** Returns how to reach it, while it has a link. */
  @Nullable SenderLink link();

  /** Returns whether it is leaving or gone. Then these two say how its operations end. */
  boolean hasEnded();

  Status endStatus();

  String endMessage();
}
