/**
 * The TCP bootstrap: listening, dialing, the authenticated handshake and liveness. It runs on the
 * domain's control thread, outside the lock.
 */
@NullMarked
package org.jfabric.engine.connect;

import org.jspecify.annotations.NullMarked;
