package org.jfabric.engine.op;

/** The stages of an {@link Op}. They are ints, since storing a reference costs a write barrier. */
public final class Stage {
  public static final int FREE = 0;

  /** A receive that waits for a message. */
  public static final int UNMATCHED = 1;

  /** A flush that waits for earlier operations. */
  public static final int FENCED = 2;

  /** In its peer's queue, with nothing sent yet. */
  public static final int PENDING = 3;

  /** A send whose offer waits to be pulled. */
  public static final int OFFERED = 4;

  /** Its next frame is due: a pull, or a fragment of a send or a write. */
  public static final int SENDING = 5;

  /** A receive or a read whose payload is on its way. */
  public static final int FILLING = 6;

  /** All is sent, and the peer's word is due. */
  public static final int AWAITING_ANSWER = 7;

  /** Has its outcome, and waits only for the link to let go of its memory. */
  public static final int ENDING = 8;

  private Stage() {}
}
