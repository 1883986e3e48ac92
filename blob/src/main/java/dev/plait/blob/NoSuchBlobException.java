package dev.plait.blob;

import dev.plait.runtime.PlaitException;

/** No blob has the name. */
public final class NoSuchBlobException extends PlaitException {
    public NoSuchBlobException(String name) {
        super("There is no blob '" + name + "'. List the blobs for their names.");
    }
}
