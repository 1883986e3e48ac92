package dev.plait.protocol.internal.bytes;

/** Bytes that do not follow their format. It is the only exception that a parser may throw. */
public final class MalformedException extends RuntimeException {
    public MalformedException(String found) {
        super(found);
    }
}
