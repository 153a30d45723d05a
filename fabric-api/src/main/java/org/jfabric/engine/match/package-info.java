/** Which message goes to which receive. Called under the domain's lock. */
@NullMarked
package org.jfabric.engine.match;

import org.jspecify.annotations.NullMarked;
