/** The engine's log, and its events for the flight recorder. */
@NullMarked
package org.jfabric.engine.log;

import org.jspecify.annotations.NullMarked;
