/**
 * Ranks and collectives for programs that a cluster's launcher starts. Built on the public API
 * alone.
 */
@NullMarked
package org.jfabric.job;

import org.jspecify.annotations.NullMarked;
