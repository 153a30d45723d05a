package org.jfabric.ucx;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jfabric.natives.Libc;
import org.jfabric.natives.Natives;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxException;
import org.openucx.jucx.ucp.UcpContext;
import org.openucx.jucx.ucp.UcpMemMapParams;
import org.openucx.jucx.ucp.UcpMemory;
import org.openucx.jucx.ucp.UcpParams;
import org.openucx.jucx.ucp.UcpWorker;
import org.openucx.jucx.ucp.UcpWorkerParams;

/**
 * A UCP context. Close its workers and its memory first. Any thread may call {@link #newWorker} and
 * {@link #register}; the rest is for one thread at a time.
 */
final class UcxContext implements AutoCloseable {
  static final Ucp UCP = Natives.bind(Ucp.class, Ucp.LIBRARY);

  private static final Pattern RESOURCE =
      Pattern.compile("resource .* (\\S+/\\S+)$", Pattern.MULTILINE);
  private static final int SPARE_DESCRIPTORS = 48;
  private static final int GET_DESCRIPTOR_FLAGS = 1;
  private static final long ASK_FOR_REQUEST_SIZE = 1;
  private static final int ATTRIBUTES_BYTES = 256;

  /** Memory that UCX may use for transfers. */
  record Memory(long address, long handle, UcpMemory mapped) implements BulkPath.Registration {
    @Override
    public void close() {
      mapped.close();
    }
  }

  private final UcpContext context;

  /**
   * Where C returns a pointer and a length. A new one for each call could wait for a collection.
   */
  private final ByteBuffer result = Natives.struct(2 * Long.BYTES);

  private final long resultAddress = Natives.address(result);

  UcxContext(UcxSettings settings, NetDevices devices) throws IOException {
    UcpParams parameters = new UcpParams().requestTagFeature().requestWakeupFeature();
    parameters.setMtWorkersShared(true); // One thread makes a worker while another uses the rest.
    if (devices.hasRdma()) {
      parameters.requestRmaFeature();
    }
    settings.overrides(devices).forEach(parameters::setConfig);
    try {
      context = new UcpContext(parameters);
    } catch (UcxException e) {
      throw new IOException(
          "UCX does not start ("
              + e.getMessage()
              + "). Check the UCX_ variables "
              + settings
              + " against ucx_info -d",
          e);
    }
  }

  /** Returns the room that UCX needs in front of a request's handle. */
  int requestBytes() {
    ByteBuffer attributes = Natives.struct(ATTRIBUTES_BYTES).putLong(0, ASK_FOR_REQUEST_SIZE);
    checkState(UCP.ucp_context_query(context.getNativeId(), attributes) == Ucp.OK);
    return attributes.getInt(Long.BYTES);
  }

  /** Returns each as {@code transport/device}. */
  List<String> transports() {
    return RESOURCE
        .matcher(printed(stream -> UCP.ucp_context_print_info(context.getNativeId(), stream)))
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  boolean hasRdma() {
    return transports().stream().anyMatch(name -> name.startsWith("rc_") || name.startsWith("dc_"));
  }

  /**
   * Returns what a function writes to a C stream, which is the only way that UCX tells some things.
   */
  CharSequence printed(LongConsumer print) {
    long stream = Libc.CALLS.open_memstream(resultAddress, resultAddress + Long.BYTES);
    checkState(stream != 0, "There is no memory for UCX's description.");
    print.accept(stream);
    Libc.CALLS.fclose(stream);
    CharSequence text = UTF_8.decode(returnedBytes());
    Libc.CALLS.free(result.getLong(0));
    return text;
  }

  /** Returns the memory's address and its packed key, or null if UCX cannot pack one. */
  byte @Nullable [] ticket(Memory memory) {
    if (UCP.ucp_rkey_pack(
            context.getNativeId(), memory.handle, resultAddress, resultAddress + Long.BYTES)
        != Ucp.OK) {
      return null;
    }
    try {
      ByteBuffer key = returnedBytes();
      return ByteBuffer.allocate(Long.BYTES + key.remaining())
          .putLong(memory.address)
          .put(key)
          .array();
    } finally {
      UCP.ucp_rkey_buffer_release(result.getLong(0));
    }
  }

  private ByteBuffer returnedBytes() {
    return Natives.view(result.getLong(0), result.getInt(Long.BYTES));
  }

  UcpWorker newWorker() throws IOException {
    checkSpareDescriptors();
    try {
      return context.newWorker(new UcpWorkerParams());
    } catch (UcxException e) {
      throw new IOException(
          "UCX cannot make a worker ("
              + e.getMessage()
              + "). Raise the limits on open files and locked memory (ulimit -n, ulimit -l), or"
              + " make room in /dev/shm",
          e);
    }
  }

  /** UCX 1.13 never recovers from an accept that finds no descriptor, so it is kept well short. */
  private static void checkSpareDescriptors() throws IOException {
    int limit = Libc.CALLS.getdtablesize();
    // From the top, where the unused ones are. Opening some to see would use up the last ones.
    if (IntStream.rangeClosed(1, limit)
            .filter(i -> Libc.CALLS.fcntl(limit - i, GET_DESCRIPTOR_FLAGS, 0) < 0)
            .limit(SPARE_DESCRIPTORS)
            .count()
        < SPARE_DESCRIPTORS) {
      throw new IOException(
          "too few descriptors are left for a UCX worker. Raise the limit on open files (ulimit"
              + " -n)");
    }
  }

  /** Returns null for memory that a device refuses. */
  @Nullable Memory register(ByteBuffer memory) {
    long address = Natives.address(memory);
    try {
      UcpMemory mapped =
          context.memoryMap(new UcpMemMapParams().setAddress(address).setLength(memory.capacity()));
      return new Memory(address, mapped.getNativeId(), mapped);
    } catch (UcxException refused) {
      return null;
    }
  }

  @Override
  public void close() {
    context.close();
  }
}
