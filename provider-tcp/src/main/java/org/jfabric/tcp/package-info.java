/** Frames over one TCP socket for each peer. */
@NullMarked
package org.jfabric.tcp;

import org.jspecify.annotations.NullMarked;
