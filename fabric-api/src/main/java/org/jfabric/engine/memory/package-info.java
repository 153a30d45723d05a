/** Regions, their keys and their lifetimes. */
@NullMarked
package org.jfabric.engine.memory;

import org.jspecify.annotations.NullMarked;
