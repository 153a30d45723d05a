/** The jfabric command. It uses only the public API. */
@NullMarked
package org.jfabric.cli;

import org.jspecify.annotations.NullMarked;
