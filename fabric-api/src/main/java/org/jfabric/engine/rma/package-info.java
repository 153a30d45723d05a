/** Reads, writes, atomics and flushes, through the engine and under leases. Under the lock. */
@NullMarked
package org.jfabric.engine.rma;

import org.jspecify.annotations.NullMarked;
