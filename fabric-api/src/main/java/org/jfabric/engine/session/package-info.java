/** One link's life: which frame goes to which protocol, and whose turn it is. Under the lock. */
@NullMarked
package org.jfabric.engine.session;

import org.jspecify.annotations.NullMarked;
