package dev.plait.runtime.internal.life;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.ObjectInfo;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Signature;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Finds objects by name, from the log's list of streams. */
@RequiredArgsConstructor
public final class Catalog {
    private static final int PAGE_NAMES = 1024;
    private static final int LOOKUPS_AT_ONCE = 256;

    private final LogAccess log;

    /** A name, and the object that had it. */
    public record Item(Lifeline line, @Nullable Life life) {}

    /** The next names that have any history left, children included; empty at the end. */
    public List<ObjectName> page(String prefix, String after) {
        return log
                .list(ObjectName.LIFE_PREFIX + prefix, ObjectName.LIFE_PREFIX + after, PAGE_NAMES, log.deadline())
                .await()
                .stream()
                .map(stream -> requireNonNull(ObjectName.owning(stream)))
                .toList();
    }

    public List<ObjectInfo> roots(String prefix) {
        List<ObjectInfo> roots = new ArrayList<>();
        for (List<ObjectName> page = page(prefix, ""); !page.isEmpty(); ) {
            roots.addAll(describe(page.stream().filter(ObjectName::isRoot).toList()));
            page = page(prefix, page.get(page.size() - 1).full());
        }
        return roots;
    }

    /** Those of the names that an object has now. */
    public List<ObjectInfo> describe(List<ObjectName> names) {
        List<ObjectInfo> found = new ArrayList<>();
        for (Item item : lookUp(names, StreamRange.LATEST)) {
            if (item.life() != null) {
                Signature signature = item.life().signature();
                found.add(new ObjectInfo(
                        item.line().name().full(),
                        signature.shownName(),
                        signature.storedName(),
                        signature.keyTypes()));
            }
        }
        return found;
    }

    /** All below an object that have any history left, each after its parent. */
    public List<ObjectName> descendants(ObjectName parent) {
        List<ObjectName> names = new ArrayList<>();
        for (List<ObjectName> page = page(parent.descendantPrefix(), ""); !page.isEmpty(); ) {
            names.addAll(page);
            page = page(parent.descendantPrefix(), page.get(page.size() - 1).full());
        }
        return names;
    }

    public List<Item> lookUp(List<ObjectName> names, long address) {
        return inBatches(names, name -> {
            Lifeline line = new Lifeline(log, name);
            Call<StreamPage> asked = line.ask(address);
            return () -> new Item(line, line.resolve(asked, address).life());
        });
    }

    /** The address of each object's newest step. */
    public List<Long> tails(List<ObjectName> names) {
        return inBatches(names, name -> {
            Call<StreamBounds> asked = log.bounds(name.stream(), log.deadline());
            return () -> asked.await().tail();
        });
    }

    private static <T> List<T> inBatches(List<ObjectName> names, Function<ObjectName, Supplier<T>> start) {
        List<T> answers = new ArrayList<>(names.size());
        for (int from = 0; from < names.size(); from += LOOKUPS_AT_ONCE) {
            names.subList(from, Math.min(names.size(), from + LOOKUPS_AT_ONCE)).stream()
                    .map(start)
                    .toList()
                    .forEach(answer -> answers.add(answer.get()));
        }
        return answers;
    }
}
