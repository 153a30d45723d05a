/** Accepted operations: their pool, each peer's queues, and their completion. Under the lock. */
@NullMarked
package org.jfabric.engine.op;

import org.jspecify.annotations.NullMarked;
