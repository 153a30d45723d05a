/** The ucx provider: jucx sets up and tears down, and the data path calls UCX directly. */
@NullMarked
package org.jfabric.ucx;

import org.jspecify.annotations.NullMarked;
