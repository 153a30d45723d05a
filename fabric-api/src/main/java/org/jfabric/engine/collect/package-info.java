/** Collections of numbers that make no garbage, and the heap that they grow in. */
@NullMarked
package org.jfabric.engine.collect;

import org.jspecify.annotations.NullMarked;
