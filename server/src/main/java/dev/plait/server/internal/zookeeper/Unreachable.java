package dev.plait.server.internal.zookeeper;

/** ZooKeeper did not answer in time, or refused. The message tells an operator what is missing. */
public final class Unreachable extends Exception {
    Unreachable(String message) {
        super(message);
    }
}
