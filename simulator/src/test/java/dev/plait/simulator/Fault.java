package dev.plait.simulator;

/** What can go wrong, or be done to a cluster, in a run. */
enum Fault {
    DELAY,
    LOSS,
    REORDERING,
    PARTITION,
    ONE_WAY_PARTITION,
    PAUSE,
    CLOCK_DRIFT,
    CLOCK_JUMP,
    KILL,
    POWER_CUT,
    TORN_WRITE,
    CLUSTER_POWER_LOSS,
    BIT_ROT,
    FAILED_SYNC,
    SLOW_DISK,
    FULL_DISK,
    WIPED_DISK,
    LAYOUT_STORE_OUTAGE,
    PLANNED_STOP,
    JOIN,
    REMOVAL,
    GROWTH,
    COMPETING_RECOVERIES
}
