package org.jfabric.engine.endpoint;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.HashMap;
import java.util.Map;
import org.jfabric.api.Completions;
import org.jfabric.engine.match.Arrival;
import org.jspecify.annotations.Nullable;

/** Messages that the application has reserved, and not yet given a buffer. */
final class Claims {
  /** The message is null once it has been dropped with its peer. */
  static final class Claim {
    final RemotePeer source;
    @Nullable Arrival message;

    Claim(Arrival message) {
      this.source = (RemotePeer) message.source;
      this.message = message;
    }
  }

  private final Map<Long, Claim> byNumber = new HashMap<>();
  private long last;

  /** Takes a held message out of matching, and returns the number that now names it. */
  long add(Arrival message) {
    last = last % Completions.MAX_PLACE + 1;
    byNumber.put(last, new Claim(message));
    message.claim = last;
    return last;
  }

  Claim get(long number) {
    Claim claim = byNumber.get(number);
    checkArgument(
        claim != null,
        "There is no claim %s. Give this endpoint's Completions.claim(), and use each once.",
        number);
    return claim;
  }

  void remove(long number) {
    byNumber.remove(number);
  }

  /** Hears of a claimed message that is no longer held. */
  void onRemoved(Arrival message) {
    Claim claim = byNumber.get(message.claim);
    if (claim != null) {
      claim.message = null;
    }
    message.claim = 0;
  }
}
