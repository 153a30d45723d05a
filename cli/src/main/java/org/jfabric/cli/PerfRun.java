package org.jfabric.cli;

import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jspecify.annotations.Nullable;

/** The client's side of one test at one size. */
final class PerfRun {
  private static final int STEP = 4096;

  private final Conversation talk;
  private final PerfTest test;
  private final MemoryRegion out;
  private final MemoryRegion in;
  private final long size;
  private final @Nullable Pieces pieces;

  /** A piece size other than 0 makes each read or write a batch. */
  PerfRun(Conversation talk, Buffers buffers, PerfTest test, long size, long pieceBytes) {
    this.talk = talk;
    this.test = test;
    this.size = size;
    buffers.fit(size);
    out = buffers.out();
    in = buffers.in();
    pieces = pieceBytes == 0 ? null : new Pieces();
    for (long at = 0; pieces != null && at < size; at += pieceBytes) {
      pieces.add(in, at, Math.min(pieceBytes, size - at), at);
    }
  }

  /** Times one interval over {@code count} operations, and returns the nanoseconds for each. */
  double time(long count, int window, Progress progress) {
    RemoteKey key = Server.order(talk, test.workload, size, count);
    long start = System.nanoTime();
    for (long left = count; left > 0; left -= STEP) {
      int step = (int) Math.min(left, STEP);
      run(step, window, key);
      progress.advance(step);
    }
    return (double) (System.nanoTime() - start) / count;
  }

  private void run(int count, int window, RemoteKey key) {
    for (int left = count; left > 0; left -= window) {
      if (test.workload == Workload.TARGET) {
        access(Math.min(left, window), key);
      } else {
        exchange(Math.min(left, window));
      }
    }
  }

  private void exchange(int messages) {
    talk.receive(in, test == PerfTest.LATENCY ? size : 1);
    for (int i = 0; i < messages; i++) {
      talk.send(out, size);
    }
    talk.drain();
  }

  private void access(int operations, RemoteKey key) {
    for (int i = 0; i < operations; i++) {
      while (!talk.posted(post(talk.endpoint, talk.peer(), key))) {
        talk.poll();
      }
    }
    talk.drain();
  }

  private PostResult post(Endpoint endpoint, Peer peer, RemoteKey key) {
    if (test == PerfTest.ATOMIC) {
      return endpoint.fetchAtomic(
          peer, AtomicOp.ADD, size == Long.BYTES ? AtomicType.LONG : AtomicType.INT, 1, key, 0, 0);
    }
    if (pieces != null) {
      return test == PerfTest.READ
          ? endpoint.read(peer, pieces, key, 0)
          : endpoint.write(peer, pieces, key, 0);
    }
    return test == PerfTest.READ
        ? endpoint.read(peer, in, 0, size, key, 0, 0)
        : endpoint.write(peer, out, 0, size, key, 0, 0);
  }
}
