package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.google.common.base.Throwables;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jfabric.Fabric;
import org.jfabric.Pipes;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.wire.Frame;

/**
 * Plays a dialer or an acceptor that is honest for some steps, and then is not. The endpoint must
 * drop the connection, and log no error.
 */
public final class HandshakeFuzzer {
  private static final EndpointOptions OPTIONS =
      EndpointOptions.defaults()
          .with(EndpointOptions.SECRET, "fuzz")
          .with(EndpointOptions.LINGER, Duration.ZERO);
  private static final Secret SECRET = Secret.find(OPTIONS);
  private static final Domain DOMAIN = Fabric.open(new Pipes());
  private static final CompletionQueue QUEUE = DOMAIN.openCompletionQueue();
  private static final Logger LOG = Logger.getLogger("org.jfabric");
  private static final Queue<String> ERRORS = new ConcurrentLinkedQueue<>();
  private static final int UNKNOWN_TYPE = ControlChannel.Type.ENDED.code() + 1;
  private static final byte[] NONCE = new byte[Handshake.NONCE_BYTES];
  private static final byte[] IDENTITY =
      "pipes://127.0.0.1:1/0000000000000001-00000000 0 pipes false".getBytes(UTF_8);
  private static final byte[] NAME =
      new Grant(1, 1, 1).write(ByteBuffer.allocate(Grant.BYTES)).array();

  private final FuzzedDataProvider input;
  private final Socket socket;
  private final DataOutputStream out;
  private final DataInputStream in;

  private HandshakeFuzzer(FuzzedDataProvider input, Socket socket) throws IOException {
    this.input = input;
    this.socket = socket;
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    socket.setSoLinger(true, 0);
    out = new DataOutputStream(socket.getOutputStream());
    in = new DataInputStream(socket.getInputStream());
  }

  public static void fuzzerInitialize() {
    LOG.setUseParentHandlers(false);
    LOG.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            if (record.getThrown() != null) {
              ERRORS.add(Throwables.getStackTraceAsString(record.getThrown()));
            }
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  public static void fuzzerTestOneInput(FuzzedDataProvider input) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int honestSteps = input.consumeInt(0, 5);
    boolean dials = input.consumeBoolean();
    try (ServerSocket listener = new ServerSocket(0, 50, loopback);
        Endpoint endpoint = DOMAIN.openEndpoint(QUEUE, OPTIONS)) {
      if (!dials) {
        assertTrue(
            endpoint
                .flush(
                    endpoint
                        .addressVector()
                        .insert(Address.parse("127.0.0.1:" + listener.getLocalPort())),
                    1)
                .accepted());
      }
      try (Socket socket =
          dials ? new Socket(loopback, endpoint.address().port()) : listener.accept()) {
        new HandshakeFuzzer(input, socket).play(dials, honestSteps);
      }
    }
    assertEquals(dials ? 0 : 1, QUEUE.read(new Completions(2)));
    assertEquals(List.of(), List.copyOf(ERRORS));
  }

  private void play(boolean dials, int honestSteps) throws IOException {
    if (dials) {
      dial(honestSteps);
    } else {
      accept(honestSteps);
    }
    try {
      while (input.remainingBytes() > 0) {
        byte[] body = input.consumeBytes(input.consumeInt(0, 100));
        switch (input.consumeInt(0, 5)) {
          case 0 -> out.write(body);
          case 1 -> send(input.consumeInt(0, UNKNOWN_TYPE), IDENTITY, body);
          case 2 ->
              send(
                  ControlChannel.Type.REQUEST.code(),
                  "pipes://".getBytes(UTF_8),
                  body,
                  ":1/0000000000000001-00000000 0 pipes true".getBytes(UTF_8));
          case 3 -> send(ControlChannel.Type.ENDED.code(), body);
          default -> send(input.consumeInt(0, UNKNOWN_TYPE), body);
        }
      }
      socket.shutdownOutput();
      in.readAllBytes();
    } catch (SocketException reset) {
      // It has dropped the connection with bytes unread.
    }
  }

  private void dial(int steps) throws IOException {
    if (steps > 0) {
      send(
          ControlChannel.Type.HELLO.code(),
          Ints.toByteArray(Handshake.MAGIC),
          Ints.toByteArray(Frame.WIRE_VERSION),
          NONCE);
    }
    if (steps > 1) {
      send(
          ControlChannel.Type.PROOF.code(), SECRET.prove(Handshake.DIALER_PROOF, NONCE, receive()));
    }
    if (steps > 2) {
      send(ControlChannel.Type.REQUEST.code(), IDENTITY);
    }
    if (steps > 3) {
      send(ControlChannel.Type.NAME.code(), NAME);
    }
    if (steps > 4) {
      send(ControlChannel.Type.READY.code());
    }
  }

  private void accept(int steps) throws IOException {
    byte[] hello = receive();
    byte[] proof =
        SECRET.prove(Handshake.ACCEPTOR_PROOF, Arrays.copyOfRange(hello, 8, hello.length), NONCE);
    if (steps > 0) {
      send(ControlChannel.Type.CHALLENGE.code(), NONCE);
    }
    if (steps > 1) {
      send(
          ControlChannel.Type.WELCOME.code(), proof, steps > 2 ? IDENTITY : input.consumeBytes(60));
    }
    if (steps > 3) {
      send(ControlChannel.Type.ACCEPT.code());
    }
    if (steps > 4) {
      send(ControlChannel.Type.NAME.code(), NAME);
    }
  }

  private void send(int type, byte[]... parts) throws IOException {
    byte[] body = Bytes.concat(parts);
    out.write(
        ByteBuffer.allocate(3 + body.length)
            .putShort((short) body.length)
            .put((byte) type)
            .put(body)
            .array());
  }

  private byte[] receive() throws IOException {
    int length = in.readUnsignedShort();
    in.readByte();
    return in.readNBytes(length);
  }
}
