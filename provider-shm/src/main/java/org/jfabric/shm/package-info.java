/** Frames through rings in shared memory, between processes of one user on one host. */
@NullMarked
package org.jfabric.shm;

import org.jspecify.annotations.NullMarked;
