package dev.plait.logunit.internal.disk;

import java.io.IOException;

/** There is no space for a write. The message is for the operator: it names cause and remedy. */
public final class DiskFullException extends IOException {
    public DiskFullException(String message) {
        super(message);
    }
}
