package org.jfabric.conformance;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jfabric.api.Capability;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.conformance.stage.ForwardingContext;
import org.jfabric.shm.ShmProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.tcp.TcpProvider;

/** Providers with one fault each, named after their class. */
public final class BrokenProviders {
  private static final int VICTIM = 17;

  private BrokenProviders() {}

  private abstract static class Broken extends ForwardingProvider {
    Broken() {
      this(new TcpProvider());
    }

    Broken(Provider inner) {
      super(inner);
    }

    @Override
    public String name() {
      return getClass().getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
    }
  }

  private static class Context extends ForwardingContext {
    final LinkContext inner;
    private int frames;

    Context(LinkContext inner) {
      super(inner);
      this.inner = inner;
    }

    @SuppressWarnings("UnusedVariable")
    void onFrame(int number, ByteBuffer frame) {
      deliver(frame);
    }

    @Override
    public void onFrame(ByteBuffer buffer, int offset, int length) {
      onFrame(frames++, ByteBuffer.allocate(length).put(0, buffer, offset, length));
    }

    void deliver(ByteBuffer frame) {
      inner.onFrame(frame, 0, frame.capacity());
    }
  }

  public static final class Drops extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(
          new Context(context) {
            @Override
            void onFrame(int number, ByteBuffer frame) {
              if (number != VICTIM) {
                deliver(frame);
              }
            }
          });
    }
  }

  public static final class Duplicates extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(
          new Context(context) {
            @Override
            void onFrame(int number, ByteBuffer frame) {
              deliver(frame);
              if (number == VICTIM) {
                deliver(frame);
              }
            }
          });
    }
  }

  public static final class Reorders extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(
          new Context(context) {
            private ByteBuffer held;

            @Override
            void onFrame(int number, ByteBuffer frame) {
              if (number == VICTIM) {
                held = frame;
                return;
              }
              deliver(frame);
              if (number == VICTIM + 1) {
                deliver(held);
              }
            }
          });
    }
  }

  public static final class Corrupts extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(
          new Context(context) {
            @Override
            void onFrame(int number, ByteBuffer frame) {
              int last = frame.capacity() - 1;
              deliver(number == VICTIM ? frame.put(last, (byte) ~frame.get(last)) : frame);
            }
          });
    }
  }

  public static final class Hoards extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        private final Deque<ByteBuffer> hoard = new ArrayDeque<>();

        @Override
        public ByteBuffer claim(int length) {
          hoard.add(ByteBuffer.allocateDirect(length));
          return hoard.getLast();
        }

        @Override
        public void commit() {}

        @Override
        public boolean flush() throws IOException {
          while (!hoard.isEmpty()) {
            ByteBuffer room = super.claim(hoard.peek().capacity());
            if (room == null) {
              return false;
            }
            ByteBuffer frame = hoard.remove();
            room.put(room.position(), frame, 0, frame.capacity());
            super.commit();
          }
          return super.flush();
        }
      };
    }
  }

  public static final class Oversleeps extends Broken {

    public Oversleeps() {
      super(new ShmProvider());
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        private int flushes;

        @Override
        public boolean flush() throws IOException {
          return ++flushes % VICTIM == 0 || super.flush();
        }
      };
    }
  }

  public static final class IgnoresRoom extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean arm() throws IOException {
          context.watch(context.socket()).interestOps(SelectionKey.OP_READ);
          return false;
        }
      };
    }
  }

  public static final class StaysDisarmed extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        private boolean hasBeenArmed;

        @Override
        public boolean arm() throws IOException {
          boolean hasWork = !hasBeenArmed && super.arm();
          hasBeenArmed = true;
          return hasWork;
        }
      };
    }
  }

  public static final class NeverRests extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean arm() {
          return true;
        }
      };
    }
  }

  public static final class HidesDeath extends Broken {

    public HidesDeath() {
      super(new ShmProvider());
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean arm() {
          try {
            return super.arm();
          } catch (IOException e) {
            return false;
          }
        }

        @Override
        public boolean flush() {
          try {
            return super.flush();
          } catch (IOException e) {
            return true;
          }
        }
      };
    }
  }

  public static final class Leaks extends Broken {
    private static final List<Link> LEAKED = new ArrayList<>();

    public Leaks() {
      super(new ShmProvider());
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public void close() {
          LEAKED.add(this);
        }
      };
    }
  }

  public static final class SendsEarly extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(
          transport.openLink(
              new Context(context) {
                @Override
                public void onBulkSent() {}
              })) {
        @Override
        public void commit(Registration memory, int offset, int length) throws IOException {
          super.commit(memory, offset, length);
          context.onBulkSent();
        }
      };
    }
  }

  public static final class ReceivesEarly extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(
          transport.openLink(
              new Context(context) {
                @Override
                public void onBulkReceived() {}
              })) {
        @Override
        public void receive(Registration memory, int offset, int length) throws IOException {
          super.receive(memory, offset, length);
          context.onBulkReceived();
        }
      };
    }
  }

  public static final class KeepsReading extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean redirectSend(Registration copy, int offset) {
          return true;
        }
      };
    }
  }

  public static final class KeepsWriting extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean redirectReceive(Registration copy, int offset) {
          return true;
        }
      };
    }
  }

  public static final class DeniesRedirect extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public boolean redirectReceive(Registration copy, int offset) throws IOException {
          return !super.redirectReceive(copy, offset);
        }
      };
    }
  }

  public static final class HidesBulk extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        @Override
        public int minBytes() {
          return Integer.MAX_VALUE;
        }
      };
    }
  }

  public static final class DeniesBulk extends Broken {

    @Override
    public Set<Capability> capabilities() {
      return Set.of();
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(context);
    }
  }

  /** No fault: frames leave only after many flushes, as they do from a socket that was full. */
  public static final class Dawdles extends Broken {
    private static final int FLUSHES_TO_LEAVE = 200;

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new ForwardingLink(transport.openLink(context)) {
        private int flushesLeft;

        @Override
        public void commit() throws IOException {
          super.commit();
          flushesLeft = flushesLeft == 0 ? FLUSHES_TO_LEAVE : flushesLeft;
        }

        @Override
        public boolean flush() throws IOException {
          return (flushesLeft == 0 || --flushesLeft == 0) && super.flush();
        }

        @Override
        public boolean arm() throws IOException {
          return flushesLeft > 0 || super.arm();
        }
      };
    }
  }

  /** No fault: what the providers with a broken one-sided path start from. */
  public static class Sound extends Broken {
    @Override
    public Set<Capability> capabilities() {
      return Set.of(Capability.BULK, Capability.ONE_SIDED);
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new SameProcessLink(transport.openLink(context), context);
    }
  }

  public static final class WritesEarly extends Sound {
    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new SameProcessLink(transport.openLink(context), context) {
        @Override
        void reportTransfer() {}

        @Override
        public boolean write(
            Registration from, int offset, Borrowed into, int remoteOffset, int length) {
          context.onTransferDone();
          return super.write(from, offset, into, remoteOffset, length);
        }
      };
    }
  }

  public static final class WritesAfterDeregistration extends Sound {
    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return new SameProcessLink(transport.openLink(context), context) {
        @Override
        void takeBack(UUID id) {}
      };
    }
  }

  public static final class Crashes extends Broken {

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      System.out.println("last words");
      Runtime.getRuntime().halt(134);
      return null;
    }
  }

  public static final class Unusable extends Broken {

    @Override
    public List<String> probe() throws IOException {
      throw new IOException("there is no device");
    }

    @Override
    protected Link openLink(Transport transport, LinkContext context) throws IOException {
      return transport.openLink(context);
    }
  }
}
