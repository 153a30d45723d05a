package org.jfabric.verbs;

/** A work request's id: its kind in the low byte, and above it the counts that it retires. */
final class WorkId {
  static final int MESSAGES_SENT = 1;
  static final int MESSAGE_RECEIVED = 2;
  static final int PAYLOAD_SENT = 3;
  static final int PAYLOAD_RECEIVED = 4;
  static final int TRANSFERS_DONE = 5;

  private WorkId() {}

  static long of(int kind, int requests, int batches) {
    return kind | requests << 8 | batches << 16;
  }

  static int kind(long id) {
    return (int) id & 0xff;
  }

  static int requests(long id) {
    return (int) id >> 8 & 0xff;
  }

  static int batches(long id) {
    return (int) id >> 16 & 0xff;
  }
}
