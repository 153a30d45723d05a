/** Where users' callbacks run, for the engine and for futures alike. Not exported. */
@NullMarked
package org.jfabric.callback;

import org.jspecify.annotations.NullMarked;
