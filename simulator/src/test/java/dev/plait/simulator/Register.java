package dev.plait.simulator;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.seam.LayoutStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The layout store. It can be out of reach, and a write whose caller was told so may still land, even much later. */
final class Register {
    private static final long TIMEOUT = 300 * Timeline.MILLISECOND;

    private final World world;
    final List<Layout> history = new ArrayList<>();
    final boolean[] unreachable = new boolean[Wires.PLACES];
    /** How long a compare-and-set from each place takes to arrive, beyond the usual. */
    final long[] lag = new long[Wires.PLACES];

    Register(World world) {
        this.world = world;
    }

    Layout current() {
        return history.isEmpty() ? null : history.get(history.size() - 1);
    }

    void healAll() {
        Arrays.fill(unreachable, false);
        Arrays.fill(lag, 0);
    }

    LayoutStore seenFrom(Host host) {
        return new LayoutStore() {
            @Override
            public void read(Consumer<Layout> onRead, Consumer<String> onUnavailable) {
                call(host, 0, Register.this::current, onRead, onUnavailable);
            }

            @Override
            public void compareAndSet(
                    Layout expected, Layout next, Consumer<Boolean> onDone, Consumer<String> onUnavailable) {
                call(
                        host,
                        lag[host.place],
                        () -> Objects.equals(expected, current()) && set(next),
                        onDone,
                        onUnavailable);
            }
        };
    }

    private boolean set(Layout next) {
        world.note("layout " + next.epoch() + " from " + next.startMark() + ": " + next.describe(next.members()));
        return history.add(Layout.decode(next.encode()));
    }

    private <T> void call(
            Host host, long extra, Supplier<T> operation, Consumer<T> onDone, Consumer<String> onUnavailable) {
        Runnable fail = () -> onUnavailable.accept("the layout store is out of reach");
        if (unreachable[host.place]) {
            host.after(TIMEOUT, fail);
            return;
        }
        if (extra > TIMEOUT) {
            host.after(TIMEOUT, fail);
        }
        world.time.after(extra + delay(), () -> {
            T result = operation.get();
            if (extra <= TIMEOUT) {
                host.after(delay(), unreachable[host.place] ? fail : () -> onDone.accept(result));
            }
        });
    }

    private long delay() {
        return world.random.nextLong(200 * Timeline.MICROSECOND, 3 * Timeline.MILLISECOND);
    }
}
