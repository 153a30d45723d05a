package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import java.util.zip.CRC32C;
import org.jfabric.api.Completions;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.PostResult;
import org.jspecify.annotations.Nullable;

/** The future of a send from an array, which is copied into a region once there is room. */
final class ArraySend extends Pending<Outcome> {
  private final Copies copies;
  private final Operation send;
  private final int length;
  private byte @Nullable [] uncopied;
  private @Nullable Long checksum;
  private @Nullable MemoryRegion copy;

  /** The description has all but the memory and the context. */
  ArraySend(Dispatcher dispatcher, Copies copies, Operation send, byte[] bytes) {
    super(dispatcher);
    this.copies = copies;
    this.send = send;
    length = bytes.length;
    uncopied = bytes;
  }

  @Override
  @Nullable String prepare() {
    if (uncopied != null) {
      try {
        copy = copies.take(send.peer(), length);
      } catch (Copies.NoRoom full) {
        return full.getMessage();
      }
      copy.put(0, uncopied);
      if (checksum != null && checksum != checksumOf(uncopied)) {
        throw new FabricException(
            "The reply's array was changed while it waited for room. Return a new array.");
      }
      uncopied = null;
    }
    return null;
  }

  /**
   * Returns whether the array has been copied. If not, it waits out of its owner's sight, and is
   * watched for changes, since a second copy would have no bound.
   */
  boolean tryPrepareOrGuard() {
    try {
      if (prepare() == null) {
        return true;
      }
    } catch (FabricException | IllegalStateException tooLongOrClosed) {
      // The post meets the same cause, and deals with it.
    }
    checksum = checksumOf(requireNonNull(uncopied));
    return false;
  }

  private static long checksumOf(byte[] bytes) {
    CRC32C sum = new CRC32C();
    sum.update(bytes);
    return sum.getValue();
  }

  PostResult post(Endpoint endpoint, long ownContext) {
    return endpoint.post(send.memory(requireNonNull(copy), 0, length).context(ownContext));
  }

  @Override
  Outcome resultOf(Completions batch, int index) {
    return Outcome.of(batch, index);
  }

  @Override
  void release() {
    MemoryRegion region = copy;
    copy = null;
    uncopied = null;
    if (region != null) {
      copies.give(send.peer(), region);
    }
  }
}
