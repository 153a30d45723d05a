/** Programs of two processes that do the same work on different libraries. */
@NullMarked
package org.jfabric.benchmarks.pair;

import org.jspecify.annotations.NullMarked;
