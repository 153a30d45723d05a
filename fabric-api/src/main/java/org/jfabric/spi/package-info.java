/** What provider authors implement. A provider only moves frames; the engine does the rest. */
@NullMarked
package org.jfabric.spi;

import org.jspecify.annotations.NullMarked;
