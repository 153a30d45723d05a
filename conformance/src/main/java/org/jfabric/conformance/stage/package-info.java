/** What rules are written with. Not exported. */
@NullMarked
package org.jfabric.conformance.stage;

import org.jspecify.annotations.NullMarked;
