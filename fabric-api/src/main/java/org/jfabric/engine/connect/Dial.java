package org.jfabric.engine.connect;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/** The attempts to reach one address, until one makes a link or the connect timeout ends. */
public final class Dial {
  private static final long FIRST_PAUSE_MILLIS = 5;
  private static final long LONGEST_PAUSE_MILLIS = 250;
  private static final String REPLACED = "that endpoint is gone, and a later one has its port";
  private static final String CLOSED = "That endpoint has closed, or a firewall is in the way";

  private final Side side;
  private final Address address;
  private final List<InetSocketAddress> targets;
  private final Switchboard.Caller caller;
  private ControlLoop.@Nullable Timer deadline;
  private @Nullable Outbound attempt;
  private String lastCause = "it did not answer";
  private @Nullable CarrierChoice choice;
  private long incarnation;
  private int attempts;
  private boolean lacksDescriptors;
  private boolean over;

  Dial(Side side, Address address, List<InetSocketAddress> targets, Switchboard.Caller caller) {
    this.side = side;
    this.address = address;
    this.targets = targets;
    this.caller = caller;
    this.incarnation = address.incarnation();
  }

  /** Returns whether a failure's message shows that nobody is left to miss anything. */
  public static boolean saysEndpointIsGone(String message) {
    return message.contains(REPLACED) || message.contains(CLOSED);
  }

  /** Stops dialing. Any thread may call it. */
  public void cancel() {
    side.loop().execute(this::stop);
  }

  void begin() {
    if (Hosts.isForeignLoopback(address, targets.get(0))) {
      fail(
          Status.UNREACHABLE,
          "that is the loopback of another host or container. Open that endpoint with the option"
              + " host set to an interface that this one can reach");
      return;
    }
    Duration timeout = side.options().get(EndpointOptions.CONNECT_TIMEOUT);
    deadline = side.loop().schedule(timeout, () -> timeOut(timeout));
    attempt();
  }

  private void timeOut(Duration timeout) {
    fail(
        Status.UNREACHABLE,
        lacksDescriptors
            ? side.loop().descriptors().shortage("this process")
            : lastCause
                + ", for "
                + timeout.toMillis()
                + " ms. Check that it runs and listens there, and start it within the "
                + EndpointOptions.CONNECT_TIMEOUT);
  }

  private void attempt() {
    if (over) {
      return;
    }
    Descriptors descriptors = side.loop().descriptors();
    descriptors.makeWay();
    if (descriptors.fits(Outbound.DESCRIPTORS)) {
      lacksDescriptors = false;
      attempt = new Outbound(side, this, targets.get(attempts++ % targets.size()));
      attempt.begin();
    } else if (descriptors.mayFitLater(Outbound.DESCRIPTORS)) {

      lacksDescriptors = true;
      side.loop().schedule(Duration.ofMillis(LONGEST_PAUSE_MILLIS), this::attempt);
    } else {
      fail(Status.UNREACHABLE, descriptors.shortage("this process"));
    }
  }

  /** Returns whether the endpoint that answered is the one wanted, and ends the dial if not. */
  boolean accepts(Identity remote) {
    if (choice == null) {
      choice = new CarrierChoice(side.carriers(), side.identity(), remote);
    }
    if (incarnation != 0 && incarnation != remote.incarnation()) {
      fail(Status.UNREACHABLE, REPLACED + ". Insert the new one's address");
    } else if (choice.isEmpty()) {
      fail(
          Status.REJECTED,
          "it uses the provider "
              + String.join(" or ", remote.carriers())
              + " and this side "
              + String.join(" or ", side.identity().carriers())
              + ". Use the same one on both sides");
    } else if (!caller.onAnswer(remote)) {
      stop();
    }
    incarnation = remote.incarnation();
    return !over;
  }

  /** For after {@link #accepts}. */
  CarrierChoice choice() {
    return requireNonNull(choice);
  }

  /** An endpoint listens before it has an address, so an exact address that refuses is dead. */
  void retry(String cause, boolean refused) {
    lastCause = cause;
    if (refused && incarnation != 0 && attempts >= targets.size()) {
      fail(Status.UNREACHABLE, cause + ". " + CLOSED);
    } else if (!over) {
      long pause = Math.min(FIRST_PAUSE_MILLIS << Math.min(attempts, 10), LONGEST_PAUSE_MILLIS);
      side.loop().schedule(Duration.ofMillis(pause), this::attempt);
    }
  }

  void succeed() {
    attempt = null;
    stop();
  }

  void fail(Status status, String why) {
    if (!over) {
      // As a task, since that is run again if it throws.
      side.loop()
          .execute(() -> caller.onFailure(status, "No link to " + address + ": " + why + "."));
      stop();
    }
  }

  private void stop() {
    over = true;
    if (deadline != null) {
      deadline.cancel();
    }
    if (attempt != null) {
      attempt.end("the dial ended");
    }
  }
}
