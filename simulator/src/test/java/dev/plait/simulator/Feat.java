package dev.plait.simulator;

/** What the object workload is there to bring about. A set of seeds in which one never happens proves too little. */
enum Feat {
    COMMIT,
    REMOTE_READ,
    READ_AT_ONCE,
    LOAD_FROM_CHECKPOINT,
    TRIM,
    TOO_OLD,
    SPLIT,
    EVICTION,
    DELETION,
    ROLLBACK
}
