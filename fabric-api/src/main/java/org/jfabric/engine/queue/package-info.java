/** Completion queues and counters. */
@NullMarked
package org.jfabric.engine.queue;

import org.jspecify.annotations.NullMarked;
