package dev.plait.block.internal.device;

import dev.plait.block.VolumeException;
import lombok.RequiredArgsConstructor;

/** How an operation has ended. The codes are the native protocol's. */
@RequiredArgsConstructor
public enum Status {
    OK(0, "It is done."),
    IO(1, "A block is damaged, or the device has failed. See the gateway's log."),
    NO_SPACE(2, "The gateway's device, or the store, is full. Discard blocks or remove volumes."),
    INVALID(3, "The request is malformed, too large or not aligned as it has to be."),
    OUT_OF_RANGE(4, "The request reaches beyond the volume's end."),
    READ_ONLY(5, "The volume is a snapshot, or the token allows only reading."),
    MISMATCH(6, "The block holds other bytes than were expected."),
    /** It may or may not have happened, and so may all that was not flushed. */
    CLOSED(
            7,
            "The gateway no longer serves the volume to this client. Connect again, and repeat what was not flushed."),
    /** Nothing has happened, and nothing has been lost. */
    MOVED(8, "The volume has moved to another gateway."),
    DENIED(9, "There is no such volume, or the token is not valid for it from here. Check both.");

    private static final Status[] ALL = values();

    public final int code;
    public final String message;

    public static Status of(int code) {
        for (Status status : ALL) {
            if (status.code == code) {
                return status;
            }
        }
        return IO;
    }

    public VolumeException exception(String text) {
        VolumeException.Reason reason = switch (this) {
            case OK, IO -> VolumeException.Reason.IO;
            case NO_SPACE -> VolumeException.Reason.NO_SPACE;
            case INVALID, OUT_OF_RANGE, MISMATCH -> VolumeException.Reason.INVALID;
            case READ_ONLY -> VolumeException.Reason.READ_ONLY;
            case DENIED -> VolumeException.Reason.DENIED;
            case CLOSED, MOVED -> VolumeException.Reason.DISCONNECTED;
        };
        return new VolumeException(reason, text);
    }

    /** Throws unless it is OK. */
    public void check() {
        if (this != OK) {
            throw exception(message);
        }
    }

    /** The first failure of the two. */
    public Status and(Status other) {
        return this == OK ? other : this;
    }
}
