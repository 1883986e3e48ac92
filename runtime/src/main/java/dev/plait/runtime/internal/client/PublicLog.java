package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.Append;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Log;
import dev.plait.runtime.LogEntry;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StreamItem;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import lombok.RequiredArgsConstructor;

/** The {@link Log} that applications see. Arrays are copied both ways, since an embedded store shares them. */
@RequiredArgsConstructor
public final class PublicLog implements Log {
    private final LogAccess log;
    private final Executor callbacks;

    @Override
    public long append(String stream, byte[] data) {
        return append(Append.to(stream, data));
    }

    @Override
    public long append(Append entry) {
        Map<String, Long> conditions = conditionsOf(entry);
        return addressOf(propose(entry, conditions).await(), conditions);
    }

    @Override
    public CompletableFuture<Long> appendAsync(Append entry) {
        Map<String, Long> conditions = conditionsOf(entry);
        CompletableFuture<Long> result = new CompletableFuture<>();
        var unused = propose(entry, conditions)
                .handleAsync(
                        (outcome, failure) -> {
                            try {
                                return failure != null
                                        ? result.completeExceptionally(failure)
                                        : result.complete(addressOf(outcome, conditions));
                            } catch (ConflictException e) {
                                return result.completeExceptionally(e);
                            }
                        },
                        callbacks);
        return result;
    }

    private static Map<String, Long> conditionsOf(Append entry) {
        entry.conditions().keySet().forEach(StreamNames::readable);
        return new LinkedHashMap<>(entry.conditions());
    }

    private Call<Outcome> propose(Append entry, Map<String, Long> conditions) {
        List<Write> writes = new ArrayList<>(entry.parts().size());
        entry.parts()
                .forEach((name, data) -> writes.add(Write.whole(Part.data(StreamNames.writable(name), data.clone()))));
        if (conditions.isEmpty()) {
            return log.append(Proposal.unconditional(writes), log.deadline());
        }
        List<KeyHash> reads = conditions.keySet().stream().map(KeyHash::whole).toList();
        long snapshot = checkAddress(Collections.min(conditions.values()));
        List<String> consulted = conditions.keySet().stream()
                .filter(stream -> !entry.parts().containsKey(stream))
                .toList();
        return log.append(new Proposal(writes, snapshot, reads, 0, List.of(), consulted), conditions, log.deadline());
    }

    private static long addressOf(Outcome outcome, Map<String, Long> conditions) {
        if (outcome instanceof Outcome.Conflicted conflict) {
            String stream = conditions.keySet().stream()
                    .filter(name -> KeyHash.hashStream(name) == conflict.key().stream())
                    .findFirst()
                    .orElseThrow();
            throw new ConflictException(conflict.reason(), stream, null);
        }
        return ((Outcome.Committed) outcome).address();
    }

    @Override
    public LogEntry read(long address) {
        return shown(log.read(address, log.deadline()).await());
    }

    /** An entry's data, in arrays of the caller's own. */
    public static LogEntry shown(Entry entry) {
        Map<String, byte[]> parts = new LinkedHashMap<>();
        for (Part part : entry.parts()) {
            if (part.kind() == Part.Kind.DATA) {
                parts.put(part.stream(), part.payload().clone());
            }
        }
        return new LogEntry(
                entry.address(), Instant.ofEpochMilli(entry.commitMillis()), Collections.unmodifiableMap(parts));
    }

    @Override
    public List<StreamItem> read(String stream, long after, int limit) {
        return items(new StreamRange(
                StreamNames.readable(stream), checkAddress(after), StreamRange.LATEST, false, pageSize(limit)));
    }

    @Override
    public List<StreamItem> readBackward(String stream, long before, int limit) {
        long through = Math.max(0, Math.min(checkAddress(before) - 1, tail(stream)));
        return items(new StreamRange(stream, 0, through, true, pageSize(limit)));
    }

    private List<StreamItem> items(StreamRange range) {
        return log.read(range, log.deadline()).await().entries().stream()
                .map(e -> new StreamItem(
                        e.address(),
                        Instant.ofEpochMilli(e.commitMillis()),
                        e.payload().clone()))
                .toList();
    }

    @Override
    public long tail(String stream) {
        return log.bounds(StreamNames.readable(stream), log.deadline()).await().tail();
    }

    @Override
    public List<String> streams(String prefix, String after, int limit) {
        return List.copyOf(log.list(nameOrEmpty(prefix), nameOrEmpty(after), pageSize(limit), log.deadline())
                .await());
    }

    private static String nameOrEmpty(String text) {
        return text.isEmpty() ? text : StreamNames.readable(text);
    }

    @Override
    public void trim(String stream, long through) {
        Part trim = Part.trim(StreamNames.writable(stream), checkAddress(through));
        long deadline = log.deadline();
        long mark = log.snapshot(deadline).await();
        if (through > mark) {
            throw new PlaitException("Cannot trim through address " + through + ": the log ends at " + mark
                    + ". To release all of a stream, trim through its tail.");
        }
        log.append(Proposal.unconditional(List.of(Write.whole(trim))), deadline).await();
    }

    @Override
    public OptionalLong outcome(String token) {
        return log.outcome(token, log.deadline()).await();
    }

    private static long checkAddress(long address) {
        if (address < 0) {
            throw new PlaitException("An address cannot be " + address + ". Entries begin at 1, and 0 is before all.");
        }
        return address;
    }

    private static int pageSize(int limit) {
        if (limit < 1) {
            throw new PlaitException("A read's limit cannot be " + limit + ". Ask for at least one entry.");
        }
        return Math.min(limit, Limits.PAGE_ENTRIES);
    }
}
