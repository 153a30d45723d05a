/** Operations as futures, which can also be waited for. Built on the public API alone. */
@NullMarked
package org.jfabric.async;

import org.jspecify.annotations.NullMarked;
