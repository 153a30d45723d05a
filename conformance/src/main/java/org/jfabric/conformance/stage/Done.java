package org.jfabric.conformance.stage;

import org.jfabric.api.Completions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;

/** One completion, copied out of its batch. The place is its offset or its claim. */
public record Done(
    OperationKind kind,
    Status status,
    String message,
    long context,
    Peer source,
    long tag,
    long length,
    boolean hasData,
    long data,
    long fetched,
    long place) {
  public static Done of(Completions batch, int i) {
    boolean fetched = batch.kind(i) == OperationKind.FETCH && batch.status(i) == Status.OK;
    return new Done(
        batch.kind(i),
        batch.status(i),
        batch.message(i),
        batch.context(i),
        batch.source(i),
        batch.tag(i),
        batch.length(i),
        batch.hasData(i),
        batch.data(i),
        fetched ? batch.fetchedLong(i) : 0,
        batch.kind(i) == OperationKind.MESSAGE
            ? batch.offset(i)
            : batch.kind(i) == OperationKind.CLAIM && batch.status(i) == Status.OK
                ? batch.claim(i)
                : 0);
  }
}
