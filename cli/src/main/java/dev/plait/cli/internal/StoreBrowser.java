package dev.plait.cli.internal;

import dev.plait.objects.internal.map.Table;
import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.tree.Item;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.codec.ValueOutline;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The console's questions about a store's contents. Every answer is one page of bounded size, and nothing is written. */
@RequiredArgsConstructor
final class StoreBrowser {
    private static final int PAGE_ROWS = 50;
    private static final int MAX_EVENTS = 500;
    private static final int MAX_TEXT_CHARS = 2000;

    /** A large map has thousands of children between two roots. */
    private static final int MAX_NAME_PAGES = 200;

    private final Engine plait;

    /** With {@code next}, the value of {@code after} for the following page. */
    Map<String, @Nullable Object> objects(String prefix, String after) {
        Catalog catalog = new Catalog(plait.access());
        String start = prefix.isEmpty() ? "" : ObjectName.root(prefix).full();
        List<Object> rows = new ArrayList<>();
        String next = after;
        for (int pages = 0; next != null && rows.size() < PAGE_ROWS && pages < MAX_NAME_PAGES; pages++) {
            List<ObjectName> page = catalog.page(start, next);
            int wanted = PAGE_ROWS - rows.size();
            List<ObjectName> roots =
                    page.stream().filter(ObjectName::isRoot).limit(wanted).toList();
            catalog.describe(roots).forEach(one -> rows.add(Output.facts("name", one.name(), "type", one.type())));
            List<ObjectName> passed = roots.size() == wanted ? roots : page;
            next = page.isEmpty() ? null : passed.get(passed.size() - 1).full();
        }
        return Output.facts("rows", rows, "next", next);
    }

    /** The entries of a map or set, from a key in hexadecimal. Any other object has null for its rows. */
    Map<String, @Nullable Object> entries(String name, String from) {
        long address = plait.address();
        StoredMap map = StoredMap.of(
                plait,
                name,
                new Lifeline(plait.access(), ObjectName.root(name)).at(address).life());
        if (map == null) {
            return Output.facts("rows", null, "next", null);
        }
        ValueOutline values = map.isSet ? null : map.values(address);
        Table<?, byte[]> table = map.table(View.at(address));
        Iterator<Item> items =
                table.tree.iterator(table.forest.now(), new Range(HexFormat.of().parseHex(from), null), false, true);
        List<Object> rows = new ArrayList<>();
        while (rows.size() < PAGE_ROWS && items.hasNext()) {
            Item item = items.next();
            rows.add(Output.facts(
                    "key",
                    cut(quote(map.keys.toDocument(item.key()))),
                    "value",
                    values == null
                            ? ""
                            : cut(quote(values.toDocument(item.value().toArray())))));
        }
        return Output.facts(
                "rows",
                rows,
                "next",
                items.hasNext() ? HexFormat.of().formatHex(items.next().key()) : null);
    }

    Map<String, @Nullable Object> history(String name, long after) {
        ObjectHistory history = new ObjectHistory(plait, name, after, false, null);
        List<Object> rows = new ArrayList<>();
        Long next = after;
        while (next != null && rows.size() < PAGE_ROWS) {
            List<ObjectHistory.Event> events = history.next();
            events.stream()
                    .limit(MAX_EVENTS)
                    .forEach(one -> rows.add(rowOf(one, one.what().describe(StoreBrowser::quote))));
            if (events.size() > MAX_EVENTS) {
                rows.add(rowOf(events.get(0), "and " + (events.size() - MAX_EVENTS) + " more; see plait history"));
            }
            next = events.isEmpty() ? null : events.get(0).address();
        }
        return Output.facts("rows", rows, "next", next, "trimmedThrough", history.trimmedThrough());
    }

    private static Map<String, @Nullable Object> rowOf(ObjectHistory.Event event, String text) {
        return Output.facts(
                "address", event.address(),
                "time", Instant.ofEpochMilli(event.commitMillis()).toString(),
                "subject", event.subject(),
                "event", cut(text));
    }

    /** Format characters could turn a line around. */
    private static String quote(@Nullable Object value) {
        return Commands.json(value, c -> Character.isISOControl(c) || Character.getType(c) == Character.FORMAT);
    }

    private static String cut(String text) {
        return text.length() <= MAX_TEXT_CHARS
                ? text
                : text.substring(0, MAX_TEXT_CHARS) + "… (" + text.length() + " characters)";
    }
}
