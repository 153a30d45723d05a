package org.jfabric.async;

import org.jfabric.api.Endpoint;
import org.jfabric.api.PostResult;

/**
 * One post on an endpoint, which must use the context that it is given and have one completion. It
 * runs on the thread that submits it.
 */
@FunctionalInterface
public interface Post {
  /** Makes the post. It is called again after a refusal. */
  PostResult post(Endpoint endpoint, long context);
}
