/** Collections of numbers that make no garbage. */
@NullMarked
package org.jfabric.engine.collect;

import org.jspecify.annotations.NullMarked;
