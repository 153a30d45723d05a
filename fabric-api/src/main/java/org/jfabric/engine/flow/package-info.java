/** Credits: what a peer may send before it hears back. Called under the domain's lock. */
@NullMarked
package org.jfabric.engine.flow;

import org.jspecify.annotations.NullMarked;
