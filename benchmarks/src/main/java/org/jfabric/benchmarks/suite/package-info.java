/** Runs the benchmarks in turns, and writes their tables and charts. */
@NullMarked
package org.jfabric.benchmarks.suite;

import org.jspecify.annotations.NullMarked;
