/** The entry point. */
@NullMarked
package org.jfabric;

import org.jspecify.annotations.NullMarked;
