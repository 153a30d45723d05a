/** What applications use: interfaces and values. Start at {@code org.jfabric.Fabric}. */
@NullMarked
package org.jfabric.api;

import org.jspecify.annotations.NullMarked;
