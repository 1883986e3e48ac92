package dev.plait.cli.internal;

import dev.plait.objects.internal.state.Range;
import dev.plait.objects.internal.state.UpdateFunction;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.ValueOutline;
import dev.plait.runtime.internal.inspect.FamilyHistory.Commit;
import dev.plait.runtime.internal.inspect.FamilyHistory.Share;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells what the calls on a tree's nodes did to the map. Splits, merges and indexes change no entry, and are left out. It
 * serves one life of the map.
 */
final class MapHistory {
    private final StoredMap map;
    private final byte @Nullable [] onlyKey;
    private final Codecs codecs = new Codecs(Map.of());

    private @Nullable ValueOutline values;

    MapHistory(StoredMap map, byte @Nullable [] onlyKey) {
        this.map = map;
        this.onlyKey = onlyKey;
    }

    List<Happening> eventsOf(Commit commit) {
        List<Happening> events = new ArrayList<>();
        boolean deleted = false;
        boolean cleared = false;
        for (Share share : commit.shares()) {
            for (Op step : share.steps()) {
                if (step instanceof Op.Reversion reversion) {
                    return List.of(Happening.of("rollback", "to", reversion.target()));
                } else if (share.name().isRoot() && step instanceof Op.Change change) {
                    Life life = change.life();
                    deleted = life == null;
                    events.add(
                            life == null
                                    ? Happening.of("delete")
                                    : Happening.of(
                                            "create", "type", life.signature().shownName()));
                }
                cleared |= step instanceof Op.Invocation call
                        && Happening.methodOf(call).equals("noteCleared");
            }
        }
        if (deleted) {
            return events;
        } else if (cleared) {
            events.add(Happening.of("clear"));
        }
        for (Share share : commit.shares()) {
            List<Op> steps = share.steps();
            // What a leaf was given before it was emptied is gone.
            for (Op step : steps.subList(lastCut(steps) + 1, steps.size())) {
                if (step instanceof Op.Invocation call) {
                    addEvent(events, call, commit.address());
                }
            }
        }
        return events;
    }

    private static int lastCut(List<Op> steps) {
        return steps.stream()
                .map(step -> step instanceof Op.Invocation call ? Happening.methodOf(call) : "")
                .toList()
                .lastIndexOf("leafCut");
    }

    private void addEvent(List<Happening> events, Op.Invocation call, long address) {
        String method = Happening.methodOf(call);
        if (method.equals("leafDeleteRange")) {
            Range range = argument(call, 0, Range.class);
            if (onlyKey == null || range.contains(onlyKey)) {
                events.add(
                        range.isAll()
                                ? Happening.of("clear")
                                : Happening.of("clear", "from", bound(range.low()), "to", bound(range.high())));
            }
        } else if (method.startsWith("leafUpdate")) {
            byte[] key = argument(call, 0, byte[].class);
            if (onlyKey == null || Arrays.equals(onlyKey, key)) {
                UpdateFunction function = argument(call, 1, UpdateFunction.class);
                long operand = argument(call, 3, Long.class);
                String update = function == UpdateFunction.ADD_AT
                        ? "addAt(" + argument(call, 2, Integer.class) + ", " + operand + ")"
                        : function.name().toLowerCase(Locale.ROOT) + "(" + operand + ")";
                events.add(Happening.of("update", "key", map.keys.toDocument(key), "by", update));
            }
        } else if (List.of("leafSet", "leafPut", "leafDelete").contains(method)) {
            byte[] key = argument(call, 0, byte[].class);
            if (onlyKey == null || Arrays.equals(onlyKey, key)) {
                Object shown = map.keys.toDocument(key);
                if (method.equals("leafDelete") || map.isSet) {
                    events.add(Happening.of(method.equals("leafDelete") ? "remove" : "add", "key", shown));
                } else {
                    values = values != null ? values : map.values(address);
                    events.add(Happening.of(
                            "put", "key", shown, "value", values.toDocument(argument(call, 1, byte[].class))));
                }
            }
        }
    }

    /** The bound of an exclusive range is a key with a zero after it, and so may show as bytes. */
    private @Nullable Object bound(byte @Nullable [] key) {
        return key == null || key.length == 0 ? null : map.keys.toDocument(key);
    }

    private <T> T argument(Op.Invocation call, int index, Class<T> type) {
        return type.cast(codecs.values(type).decode(call.arguments().get(index)));
    }
}
