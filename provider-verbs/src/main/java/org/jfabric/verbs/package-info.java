/** The verbs provider: reliable-connected queue pairs, through libibverbs. */
@NullMarked
package org.jfabric.verbs;

import org.jspecify.annotations.NullMarked;
