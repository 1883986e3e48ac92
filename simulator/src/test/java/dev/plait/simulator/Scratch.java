package dev.plait.simulator;

import dev.plait.runtime.Children;
import dev.plait.runtime.Plait;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What only one application writes, so that a plain model says what it must hold: a book with a child, which is deleted
 * and rolled back, and a share of the map's keys, whose removal merges leaves. After a failure the model is void.
 */
final class Scratch {
    private static final int FIRST_KEY = 1000;
    private static final int KEYS = 8;
    private static final int MAX_OWNERS = 4;

    private final World world;
    private final Application application;
    private final int owner;
    private final String name;
    private final Map<Integer, List<Long>> entries = new TreeMap<>();
    private List<Long> list = List.of();
    private List<Long> pinned;
    private long pinnedAt;
    private boolean trusted = true;
    private long next;

    Scratch(World world, Application application, int owner) {
        this.world = world;
        this.application = application;
        this.owner = owner;
        this.name = "scratch" + owner;
    }

    void step(SplittableRandom random) {
        if (trusted) {
            trusted = false;
            change(random.nextInt(12));
            check();
            trusted = true;
        }
    }

    private void change(int dice) {
        Plait plait = application.plait;
        if (dice < 4) {
            churn();
        } else if (dice == 4) {
            application.openBook(name);
            plait.delete(name);
            list = List.of();
            world.count(Feat.DELETION);
        } else if (dice < 8 && pinned == null) {
            application.openBook(name);
            pinnedAt = plait.snapshots().create(name).address();
            pinned = list;
        } else if (dice < 8) {
            require(
                    pinned,
                    plait.snapshotAt(
                            pinnedAt,
                            () -> Children.of(plait.find(name, Book.class).orElseThrow())
                                    .find("child", Book.class)
                                    .map(child -> child.list(0))
                                    .orElse(List.of())));
            plait.snapshots().rollBack(name, List.of(name));
            plait.snapshots().delete(name);
            list = pinned;
            pinned = null;
            world.count(Feat.ROLLBACK);
        } else {
            Book book = application.openBook(name);
            long value = next++;
            plait.transact(() -> {
                book.append(0, value);
                Children.of(book).open("child", Book.class).append(0, value);
            });
            list = Stream.concat(list.stream(), Stream.of(value)).toList();
        }
    }

    private void churn() {
        boolean fill = entries.isEmpty();
        for (int i = 0; i < KEYS; i++) {
            int key = FIRST_KEY + i * MAX_OWNERS + owner;
            if (fill) {
                entries.put(key, List.of(next++));
                application.map().set(key, application.encode(entries.get(key)));
            } else {
                require(
                        entries.remove(key),
                        application.decode(application.map().remove(key)));
            }
        }
    }

    private void check() {
        Book book = application.openBook(name);
        require(list, book.list(0));
        require(list, Children.of(book).open("child", Book.class).list(0));
    }

    void audit(Application auditor) {
        if (trusted) {
            require(list, auditor.openBook(name).list(0));
            Map<Integer, List<Long>> found = new TreeMap<>();
            auditor.map().tailMap(FIRST_KEY).forEach((key, value) -> found.put(key, auditor.decode(value)));
            found.keySet().removeIf(key -> key % MAX_OWNERS != owner);
            require(entries, found);
        }
    }

    private void require(Object expected, Object found) {
        if (!expected.equals(found)) {
            throw new Violation(name + " should have " + expected + ", and has " + found);
        }
    }
}
