/** The domain's lock and mailbox, polling, sleeping and the progress thread. */
@NullMarked
package org.jfabric.engine.progress;

import org.jspecify.annotations.NullMarked;
