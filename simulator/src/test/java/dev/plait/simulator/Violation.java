package dev.plait.simulator;

/** A promise that the cluster broke. */
final class Violation extends AssertionError {
    Violation(String what) {
        super(what);
    }

    Violation(String what, Throwable cause) {
        super(what, cause);
    }
}
