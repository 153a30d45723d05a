/** A provider's transports and links, guarded, and how frames and payloads cross them. */
@NullMarked
package org.jfabric.engine.link;

import org.jspecify.annotations.NullMarked;
