/** Peers, from their insertion or arrival to their end. Under the lock unless a class says not. */
@NullMarked
package org.jfabric.engine.peer;

import org.jspecify.annotations.NullMarked;
