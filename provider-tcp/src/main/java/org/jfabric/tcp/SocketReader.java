package org.jfabric.tcp;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jfabric.spi.LinkContext;

/** Reads a link's socket, and cuts what comes into frames and bulk payloads. */
final class SocketReader {
  /** After a payload another is likely, and what is read along with its frame is copied twice. */
  private static final int READ_AFTER_PAYLOAD_BYTES = 4096;

  private final LinkContext context;
  private final SocketChannel socket;
  private final ByteBuffer input;
  private final Payload payload = new Payload();
  private int parsed;
  private boolean afterPayload;

  SocketReader(LinkContext context, ByteBuffer input) {
    this.context = context;
    this.socket = context.socket();
    this.input = input;
  }

  void receive(ByteBuffer memory, int offset, int length) {
    payload.start(memory, offset, length);
  }

  boolean redirect(ByteBuffer copy, int offset) {
    return payload.redirect(copy, offset);
  }

  boolean poll() throws IOException {
    if (payload.isActive()) {
      return readPayload();
    }
    if (afterPayload) {
      input.limit(Math.min(input.capacity(), input.position() + READ_AFTER_PAYLOAD_BYTES));
    }
    boolean any = read(input);
    input.limit(input.capacity());
    if (any) {
      afterPayload = false;
      parse();
    }
    return any;
  }

  private boolean readPayload() throws IOException {
    boolean any = payload.isOnHeap() ? readThroughInput(payload.rest()) : read(payload.rest());
    if (payload.advance()) {
      afterPayload = true;
      context.onBulkReceived();
    }
    return any;
  }

  /** The input buffer is empty while a payload is due. */
  private boolean readThroughInput(ByteBuffer into) throws IOException {
    boolean any = read(input.limit(Math.min(input.capacity(), into.remaining())));
    into.put(input.flip());
    input.clear();
    return any;
  }

  private boolean read(ByteBuffer into) throws IOException {
    int count = socket.read(into);
    if (count < 0) {
      throw new EOFException("it closed the connection without a goodbye");
    }
    return count > 0;
  }

  private void parse() throws IOException {
    int end = input.position();
    while (end - parsed >= TcpLink.LENGTH_BYTES) {
      int length = input.getInt(parsed);
      if (length <= 0 || length > TcpLink.MAX_FRAME_BYTES) {
        throw new ProtocolException("it sent a frame of " + length + " bytes");
      }
      int start = parsed + TcpLink.LENGTH_BYTES;
      if (length > end - start) {
        break;
      }
      parsed = start + length;
      context.onFrame(input, start, length);
      if (payload.isActive()) {
        takePayloadReadAlong(end);
      }
    }
    if (parsed == end) {
      input.clear();
      parsed = 0;
    } else if (input.capacity() - parsed < TcpLink.LENGTH_BYTES + TcpLink.MAX_FRAME_BYTES) {
      input.limit(end).position(parsed).compact();
      parsed = 0;
    }
  }

  private void takePayloadReadAlong(int end) {
    ByteBuffer rest = payload.rest();
    int count = Math.min(end - parsed, rest.remaining());
    rest.put(rest.position(), input, parsed, count).position(rest.position() + count);
    parsed += count;
    if (payload.advance()) {
      context.onBulkReceived();
    }
  }
}
