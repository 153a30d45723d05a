/** Layouts that the API's values and the engine share. Not exported. */
@NullMarked
package org.jfabric.format;

import org.jspecify.annotations.NullMarked;
