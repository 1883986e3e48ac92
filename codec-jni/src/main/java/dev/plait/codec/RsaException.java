package dev.plait.codec;

/** An RSA operation or engine failed. Nothing was released, so the operation can be repeated on the CPU. */
public final class RsaException extends RuntimeException {
    public RsaException(String message) {
        super(message);
    }

    public RsaException(String message, Throwable cause) {
        super(message, cause);
    }
}
