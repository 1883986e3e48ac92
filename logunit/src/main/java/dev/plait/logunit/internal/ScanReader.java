package dev.plait.logunit.internal;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Scan;
import dev.plait.logunit.internal.store.StoreException;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;

/** Takes the answer to a scan, which is never trimmed. */
@Slf4j
record ScanReader(Consumer<Scan> onScan, Runnable onFailure) implements EntryStore.Reader<Scan> {
    @Override
    public void onResult(Scan scan) {
        onScan.accept(scan);
    }

    @Override
    public void onTrimmed(long trimmedThrough) {
        throw new IllegalStateException("A scan met a trim");
    }

    @Override
    public void onUnreadable(StoreException failure) {
        log.warn("Cannot read a stretch of the log: {}", failure.getMessage());
        onFailure.run();
    }
}
