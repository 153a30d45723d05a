package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.doThrow;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class FlightRecorderTest {
  @TempDir Path folder;

  @Test
  void connectsStallsAndFailuresAreRecorded() throws IOException {
    Path file = folder.resolve("run.jfr");
    String peer;
    try (Recording recording = new Recording()) {
      recording.enable("jfabric.Stall").withoutThreshold();
      recording.start();
      try (SpiedEndpoint spied = new SpiedEndpoint()) {
        peer = spied.first.toString();
        doReturn(null).when(spied.links.get(0)).claim(anyInt());
        for (long context = 1;
            spied.endpoint.send(spied.first, spied.region, 0, 1000, context).accepted();
            context++) {
          assertThat(context).isLessThan(10_000);
        }
        doThrow(new IOException("the cable is gone")).when(spied.links.get(0)).poll();
        spied.await(1);
      }
      recording.dump(file);
    }
    assertThat(
            RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("peer") && event.getString("peer").equals(peer))
                .sorted(Comparator.comparing(RecordedEvent::getEndTime))
                .map(
                    event ->
                        event.getEventType().getName()
                            + (event.hasField("cause") ? ": " + event.getString("cause") : "")))
        .containsExactly(
            "jfabric.Connect",
            "jfabric.Stall: Waiting for the peer to read the link, which is full.",
            "jfabric.Disconnect: The link to " + peer + " failed: the cable is gone.");
  }
}
