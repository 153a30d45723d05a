package org.jfabric.conformance.run;

/** One side of one rule, for a worker to run. */
record Assignment(String rule, String provider, boolean near, boolean full, long patienceMillis) {}
