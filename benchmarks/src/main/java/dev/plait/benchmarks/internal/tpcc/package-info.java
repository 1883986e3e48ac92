/** TPC-C on Plait's tables and on three embedded peers, and the Silo paper's variant of YCSB. */
@NullMarked
package dev.plait.benchmarks.internal.tpcc;

import org.jspecify.annotations.NullMarked;
