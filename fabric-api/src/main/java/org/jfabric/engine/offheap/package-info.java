/** Memory outside the heap: its limits, and freeing it at a known time. */
@NullMarked
package org.jfabric.engine.offheap;

import org.jspecify.annotations.NullMarked;
