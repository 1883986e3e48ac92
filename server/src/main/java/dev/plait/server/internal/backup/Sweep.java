package dev.plait.server.internal.backup;

import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Asks for the trim of every stream, a page at a time.
 *
 * <p>The emptied streams go first. One that is missed in both listings was emptied while they ran, and so by a trim that the
 * copier meets in the log.
 */
@RequiredArgsConstructor
final class Sweep {
    private static final int PAGE_NAMES = 1024;

    private final ThreadedLogClient log;
    private boolean emptied = true;
    private boolean done;
    private String after = "";

    boolean isDone() {
        return done;
    }

    /** After a failure it can be called again. */
    List<Trim> next() {
        List<String> names = (emptied
                        ? log.listEmptied(after, PAGE_NAMES, log.deadline())
                        : log.list("", after, PAGE_NAMES, log.deadline()))
                .await();
        List<Call<StreamBounds>> asked =
                names.stream().map(name -> log.bounds(name, log.deadline())).toList();
        List<Trim> trims = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            StreamBounds bounds = asked.get(i).await();
            long trim = bounds.trimmedThrough();
            if (trim > 0) {
                trims.add(new Trim(names.get(i), new StreamBounds(trim, bounds.tail() <= trim ? bounds.tail() : 0)));
            }
        }
        if (names.isEmpty()) {
            done = !emptied;
            emptied = false;
        }
        after = names.isEmpty() ? "" : names.get(names.size() - 1);
        return trims;
    }
}
