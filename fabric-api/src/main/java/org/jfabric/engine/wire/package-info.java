/** The frames that engines exchange over a link. */
@NullMarked
package org.jfabric.engine.wire;

import org.jspecify.annotations.NullMarked;
