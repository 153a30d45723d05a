package org.jfabric.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.util.concurrent.Callable;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** What the {@link SecondProcess} runs. */
@Command(name = ServeCommand.NAME, hidden = true)
final class ServeCommand implements Callable<Integer> {
  static final String NAME = "serve";

  @Parameters String parent = "";

  @Override
  public Integer call() throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    String secret = Strings.nullToEmpty(input.readLine());
    Thread watcher = new Thread(() -> haltAtEnd(input), "parent-watcher");
    watcher.setDaemon(true);
    watcher.start();
    Address address = Address.parse(parent);
    try (Conversation talk =
        new Conversation(
            address.provider(), EndpointOptions.defaults().with(EndpointOptions.SECRET, secret))) {
      talk.greet(address);
      Server.serve(talk);
      return 0;
    } catch (Conversation.PeerLost e) {
      if (e.status == Status.UNREACHABLE || e.status == Status.REJECTED) {
        throw e; // There never was a link, so only this side knows why.
      }
      return Main.FAILED; // The parent has gone, or reports this itself.
    }
  }

  /** The pipe ends when the parent does, even by SIGKILL. */
  private static void haltAtEnd(Reader input) {
    try {
      input.transferTo(Writer.nullWriter());
    } catch (IOException e) {
      // A broken pipe means the same.
    }
    Runtime.getRuntime().halt(Main.FAILED);
  }
}
