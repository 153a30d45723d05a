package org.jfabric.conformance.run;

import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jspecify.annotations.Nullable;

/** Starts workers through an {@link Agent}, one at a time. */
public final class RemoteHost implements Host, Host.Jvm, AutoCloseable {
  private final String host;
  private final Line line = new Line(EndpointOptions.defaults());
  private final Semaphore answers = new Semaphore(0);
  private volatile Consumer<Note> nextListener = note -> {};
  private volatile @Nullable String failure;

  public RemoteHost(Address agent) {
    host = agent.host();
    try {
      line.call(agent);
      line.send(new Note(Note.Type.SEND_SIGNAL, "CONT")); // With no worker yet, only a greeting.
      line.receive();
    } catch (RuntimeException e) {
      line.close();
      throw e;
    }
    Thread reader = new Thread(this::relay, "jfabric-kit-line");
    reader.setDaemon(true);
    reader.start();
  }

  private void relay() {
    Consumer<Note> listener = nextListener;
    try {
      while (true) {
        Note note = line.receive();
        if (note.type() == Note.Type.START) {
          listener = nextListener;
        }
        if (note.type() == Note.Type.START || note.type() == Note.Type.SEND_SIGNAL) {
          answers.release();
        } else {
          listener.accept(note);
        }
      }
    } catch (FabricException | IllegalStateException e) {
      failure = e.getMessage();
      answers.release();
      listener.accept(new Note(Note.Type.EXITED, "unknown"));
    }
  }

  @Override
  public Jvm start(Consumer<Note> listener) {
    nextListener = listener;
    ask(new Note(Note.Type.START, host));
    if (failure != null) {
      throw new FabricException("The other host has gone, so the run ends. " + failure);
    }
    return this;
  }

  @Override
  public void send(Note note) {
    line.send(note);
  }

  @Override
  public void signal(String name) {
    ask(new Note(Note.Type.SEND_SIGNAL, name));
  }

  private void ask(Note note) {
    if (failure == null) {
      line.send(note);
      answers.acquireUninterruptibly();
    }
  }

  public void finish(String summary) {
    line.send(new Note(Note.Type.END, summary));
  }

  @Override
  public void close() {
    line.close();
  }
}
