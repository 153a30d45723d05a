/**
 * Messages: the eager and the rendezvous protocol, and their delivery to receives. Under the lock.
 */
@NullMarked
package org.jfabric.engine.message;

import org.jspecify.annotations.NullMarked;
