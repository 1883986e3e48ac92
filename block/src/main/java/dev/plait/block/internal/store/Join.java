package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Status;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;

/** Calls back once it is closed and all its parts have ended, with the first failure. */
@RequiredArgsConstructor
final class Join {
    private final Consumer<Status> done;
    private Status status = Status.OK;
    private int unfinished = 1;

    Consumer<Status> part() {
        unfinished++;
        return this::end;
    }

    void close() {
        end(Status.OK);
    }

    private void end(Status part) {
        status = status.and(part);
        if (--unfinished == 0) {
            done.accept(status);
        }
    }
}
