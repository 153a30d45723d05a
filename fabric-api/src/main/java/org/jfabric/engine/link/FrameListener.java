package org.jfabric.engine.link;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Takes the frames that arrive on a {@link GuardedLink}. Whatever it throws breaks the link. */
public interface FrameListener {
  void onFrame(ByteBuffer buffer, int offset, int length) throws IOException;
}
