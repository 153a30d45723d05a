/** What the providers on native libraries share. Not an API. */
@NullMarked
package org.jfabric.natives;

import org.jspecify.annotations.NullMarked;
