/** The processes that run the rules, and what they tell each other. Not exported. */
@NullMarked
package org.jfabric.conformance.run;

import org.jspecify.annotations.NullMarked;
