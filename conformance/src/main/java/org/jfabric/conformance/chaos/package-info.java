/** Four processes that work while they are killed, paused and restarted. */
@NullMarked
package org.jfabric.conformance.chaos;

import org.jspecify.annotations.NullMarked;
