/**
 * The conformance kit: extend {@link org.jfabric.conformance.ProviderConformance}, or run {@code
 * jfabric conformance}.
 */
@NullMarked
package org.jfabric.conformance;

import org.jspecify.annotations.NullMarked;
