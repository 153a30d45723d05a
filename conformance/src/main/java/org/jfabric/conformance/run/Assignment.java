package org.jfabric.conformance.run;

import org.jfabric.conformance.stage.Figures;

/** One side of one rule, for a worker to run. */
record Assignment(String rule, String provider, boolean near, Figures figures) {}
