/** The endpoint as applications see it: posts, aborts, inspection, and the wiring of its parts. */
@NullMarked
package org.jfabric.engine.endpoint;

import org.jspecify.annotations.NullMarked;
