/** The rules of the contract, a class for each group. Not exported. */
@NullMarked
package org.jfabric.conformance.rules;

import org.jspecify.annotations.NullMarked;
