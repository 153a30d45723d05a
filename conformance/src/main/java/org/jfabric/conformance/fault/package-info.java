/** Providers wrapped around others, to inject faults or to watch. */
@NullMarked
package org.jfabric.conformance.fault;

import org.jspecify.annotations.NullMarked;
