/**
 * Endpoints: posts, peers and the protocol over each link. Called under the domain's lock unless a
 * class says otherwise.
 */
@NullMarked
package org.jfabric.engine.endpoint;

import org.jspecify.annotations.NullMarked;
