package org.jfabric.engine.log;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import org.jfabric.api.Address;
import org.jfabric.api.Event;
import org.jfabric.api.Peer;

/** Events for the flight recorder. Until it has been started, their classes are not even loaded. */
public final class Flight {
  @Category("JFabric")
  @StackTrace(false)
  abstract static class PeerEvent extends jdk.jfr.Event {
    @Label("Endpoint")
    String endpoint = "";

    @Label("Peer")
    String peer = "";
  }

  @Name("jfabric.Connect")
  @Label("Peer Connected")
  static final class Connect extends PeerEvent {}

  @Name("jfabric.Disconnect")
  @Label("Peer Left or Failed")
  static final class Disconnect extends PeerEvent {
    @Label("Status")
    String status = "";

    @Label("Cause")
    String cause = "";
  }

  @Name("jfabric.Stall")
  @Label("Stall")
  @Description("A peer's pending queue was full, so posts to it were refused")
  @Threshold("20 ms")
  static final class Stall extends PeerEvent {
    @Label("Cause")
    String cause = "";
  }

  private Flight() {}

  public static boolean isOn() {
    return FlightRecorder.isInitialized();
  }

  public static void record(Event event) {
    if (event.kind() == Event.Kind.CONNECTED) {
      commit(new Connect(), event.endpoint().address(), event.peer());
    } else {
      Disconnect recorded = new Disconnect();
      recorded.status = event.status().name();
      recorded.cause = event.cause();
      commit(recorded, event.endpoint().address(), event.peer());
    }
  }

  /** Starts to time a stall, and returns what ends it. */
  public static Runnable beginStall(Address endpoint, Peer peer, String cause) {
    Stall stall = new Stall();
    stall.cause = cause;
    stall.begin();
    return () -> commit(stall, endpoint, peer);
  }

  private static void commit(PeerEvent event, Address endpoint, Peer peer) {
    event.endpoint = endpoint.toString();
    event.peer = peer.toString();
    event.commit();
  }
}
