package dev.plait.simulator;

/** What the object workload is there to bring about. A set of seeds in which one never happens proves too little. */
enum Feat {
    COMMIT,
    REMOTE_READ,
    LOAD_FROM_CHECKPOINT,
    TRIM,
    TOO_OLD,
    SPLIT,
    EVICTION,
    DELETION,
    ROLLBACK
}
