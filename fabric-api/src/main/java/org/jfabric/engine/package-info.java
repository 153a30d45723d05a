/** The one implementation of the API, shared by all providers. Not exported. */
@NullMarked
package org.jfabric.engine;

import org.jspecify.annotations.NullMarked;
