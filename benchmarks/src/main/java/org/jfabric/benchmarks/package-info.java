/** JMH benchmarks. */
@NullMarked
package org.jfabric.benchmarks;

import org.jspecify.annotations.NullMarked;
