package org.jfabric.engine.endpoint;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import org.jspecify.annotations.Nullable;

/** Operations in order, linked through their ids. An operation is in one queue at a time. */
final class OperationQueue {
  private final Operations operations;
  private int head;
  private int tail;
  private int size;

  OperationQueue(Operations operations) {
    this.operations = operations;
  }

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Returns the first of a queue that is not empty. */
  Operation first() {
    return operations.get(head);
  }

  @Nullable Operation after(Operation operation) {
    return operation.id == tail ? null : operations.get(operation.next);
  }

  void add(Operation operation) {
    if (size++ == 0) {
      head = operation.id;
    } else {
      operations.get(tail).next = operation.id;
    }
    tail = operation.id;
  }

  @CanIgnoreReturnValue
  Operation removeFirst() {
    Operation first = first();
    head = first.next;
    size--;
    return first;
  }

  /** Removes the operation if it is here, keeping the others' order. */
  void remove(Operation operation) {
    for (int left = size; left > 0; left--) {
      Operation next = removeFirst();
      if (next != operation) {
        add(next);
      }
    }
  }

  void clear() {
    size = 0;
  }
}
