package dev.plait.blob.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.blob.BlobInfo;
import dev.plait.blob.internal.Row.Content;
import dev.plait.blob.internal.Row.Loose;
import dev.plait.blob.internal.Row.Named;
import dev.plait.blob.internal.Row.Piece;
import dev.plait.blob.internal.Row.Settings;
import dev.plait.blob.internal.Row.Shared;
import dev.plait.blob.internal.Row.Stage;
import dev.plait.blob.internal.Row.Swept;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of the blobs but their bytes. It is one map, so that no rollback or deletion can take a part of it.
 * Every method joins the thread's transaction.
 *
 * <pre>
 * settings          Settings
 * swept             Swept
 * name/NAME         Named
 * loose/BODY        Loose
 * piece/BODY/END    Piece      END is the offset after it, in 16 hexadecimal digits
 * chunk/HASH        Shared
 * </pre>
 */
public final class Index {
    public static final String NAME = "plait.blobs";

    private static final int FORMAT = 1;
    private static final Settings DEFAULTS = new Settings(FORMAT, Duration.ofMinutes(10));
    private static final String SETTINGS = "settings";
    private static final String SWEPT = "swept";
    private static final String NAMES = "name/";
    private static final String LOOSE = "loose/";
    private static final String CHUNKS = "chunk/";

    final Plait plait;
    private final SharedSortedMap<String, Row> rows;

    /** A piece, where in its body it starts, and the copy that has its bytes. */
    record Span(long start, Piece piece, ChunkId copy) {}

    /** In a snapshot this creates nothing. */
    private Index(Plait plait) {
        this.plait = plait;
        rows = SharedSortedMap.open(plait, NAME, String.class, Row.class);
    }

    public static Index open(Plait plait) {
        CollectionSupport support = plait.collectionSupport();
        return support.outsideTransaction(() -> {
            if (plait.describe(NAME).isEmpty()) {
                // The chunks of a deleted index may be what fills the disk, and it takes a new one to collect them.
                var unused =
                        support.releasingSpace(() -> new Index(plait).rows.putIfAbsent(SETTINGS, DEFAULTS) == null);
            }
            Index index = new Index(plait);
            var unused = index.retention();
            return index;
        });
    }

    /** Reads the index of a named snapshot. The result is empty if that has none. */
    <R> Optional<R> at(long address, Function<Index, Optional<R>> read) {
        try {
            return plait.snapshotAt(address, () -> read.apply(new Index(plait)));
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        }
    }

    /** It also refuses a store of another format. */
    public Duration retention() {
        Settings settings = (Settings) rows.getOrDefault(SETTINGS, DEFAULTS);
        if (settings.format() != FORMAT) {
            throw new PlaitException("The blobs in this store have format " + settings.format()
                    + ", and this Plait reads " + FORMAT + ". Upgrade Plait.");
        }
        return settings.retention();
    }

    public void setRetention(Duration retention) {
        var unused = freeing(() -> {
            rows.set(SETTINGS, new Settings(FORMAT, retention));
            return true;
        });
    }

    /** Runs a transaction that leads to space being freed, and so must not be refused for the lack of it. */
    <R> R freeing(Supplier<R> body) {
        return plait.collectionSupport().releasingSpace(body);
    }

    public @Nullable Named named(String name) {
        return (Named) rows.get(NAMES + name);
    }

    public void setNamed(String name, Named named) {
        rows.set(NAMES + name, named);
    }

    public Stream<BlobInfo> list(String prefix, String after) {
        String end = endOf(NAMES + prefix);
        boolean skips = after.compareTo(prefix) >= 0;
        String start = NAMES + (skips ? after : prefix);
        return start.compareTo(end) >= 0
                ? Stream.of()
                : rows.subMap(start, !skips, end, false).entrySet().stream()
                        .map(row -> ((Named) row.getValue()).info(row.getKey().substring(NAMES.length())));
    }

    /** Takes a name's body away from it, and returns whether it had one. */
    public boolean delete(String name) {
        return freeing(() -> {
            boolean existed = retire(name);
            if (existed) {
                rows.delete(NAMES + name);
            }
            return existed;
        });
    }

    /** In a transaction, gives a name to an uploaded body. */
    BlobInfo publish(String name, Content content, Map<String, String> metadata) {
        var unused = retire(name);
        Named named = new Named(content, CallContext.now(), metadata);
        setNamed(name, named);
        removeLoose(content.body());
        return named.info(name);
    }

    private boolean retire(String name) {
        Named old = named(name);
        if (old != null) {
            setLoose(old.content().body(), new Loose(Stage.RETIRED, 0, 0, CallContext.now()));
        }
        return old != null;
    }

    @Nullable
    Loose loose(String body) {
        return (Loose) rows.get(LOOSE + body);
    }

    /** The next loose bodies, by their ids. */
    NavigableMap<String, Loose> looseAfter(String body, int limit) {
        NavigableMap<String, Loose> page = new TreeMap<>();
        rows.subMap(LOOSE + body, false, endOf(LOOSE), false)
                .firstEntries(limit)
                .forEach(row -> page.put(row.getKey().substring(LOOSE.length()), (Loose) row.getValue()));
        return page;
    }

    void setLoose(String body, Loose loose) {
        rows.set(LOOSE + body, loose);
    }

    void removeLoose(String body) {
        rows.delete(LOOSE + body);
    }

    /** The first pieces that end after the offset, by their ends. The read causes no conflict. */
    NavigableMap<Long, Piece> piecesAfter(String body, long offset, int limit) {
        String prefix = piecesOf(body);
        NavigableMap<Long, Piece> page = new TreeMap<>();
        plait.collectionSupport()
                .withoutConflicts(() -> rows.subMap(pieceKey(body, offset), false, endOf(prefix), false)
                        .firstEntries(limit))
                .forEach(row ->
                        page.put(HexFormat.fromHexDigitsToLong(row.getKey().substring(prefix.length())), (Piece)
                                row.getValue()));
        return page;
    }

    @Nullable
    Shared shared(String hash) {
        return (Shared) rows.get(CHUNKS + hash);
    }

    /** The copy that is in use. */
    Optional<ChunkId> copyOf(String hash) {
        return Optional.ofNullable(shared(hash)).map(shared -> new ChunkId(hash, shared.writer()));
    }

    /** Finds a byte of a body. Pieces never change and all copies are equal, so the two reads need no one snapshot. */
    Optional<Span> spanOf(String body, long position) {
        Map.Entry<Long, Piece> next = piecesAfter(body, position, 1).firstEntry();
        if (next == null || next.getKey() - next.getValue().length() > position) {
            return Optional.empty();
        }
        Piece piece = next.getValue();
        return plait.collectionSupport()
                .withoutConflicts(() -> copyOf(piece.hash()))
                .map(copy -> new Span(next.getKey() - piece.length(), piece, copy));
    }

    /** In a transaction that has read how many pieces the chunk had. */
    void addPiece(String body, long end, Piece piece, Shared chunk) {
        rows.set(pieceKey(body, end), piece);
        rows.set(CHUNKS + piece.hash(), chunk);
    }

    /** In a transaction, removes pieces and returns the chunks that are left without any. */
    List<ChunkId> removePieces(String body, Map<Long, Piece> pieces) {
        Map<String, Long> removed = new TreeMap<>();
        pieces.values().forEach(piece -> removed.merge(piece.hash(), 1L, Long::sum));
        List<ChunkId> unused = new ArrayList<>();
        rows.getAll(removed.keySet().stream().map(hash -> CHUNKS + hash).toList())
                .forEach((key, row) -> {
                    Shared shared = (Shared) row;
                    String hash = key.substring(CHUNKS.length());
                    long left = shared.pieces() - requireNonNull(removed.get(hash));
                    if (left > 0) {
                        rows.set(key, new Shared(shared.writer(), left));
                    } else {
                        rows.delete(key);
                        unused.add(new ChunkId(hash, shared.writer()));
                    }
                });
        pieces.keySet().forEach(end -> rows.delete(pieceKey(body, end)));
        return unused;
    }

    /** Those of the copies that are not in use, and whose uploads can no longer bring them into use. */
    List<ChunkId> unneeded(List<ChunkId> copies) {
        Map<String, Row> found = rows.getAll(copies.stream()
                .flatMap(copy -> Stream.of(CHUNKS + copy.hash(), LOOSE + copy.writer()))
                .distinct()
                .toList());
        return copies.stream()
                .filter(copy -> !(found.get(CHUNKS + copy.hash()) instanceof Shared shared
                        && shared.writer().equals(copy.writer())))
                .filter(copy ->
                        !(found.get(LOOSE + copy.writer()) instanceof Loose loose && loose.stage() == Stage.UPLOADING))
                .toList();
    }

    /** Says yes to one caller in each period. */
    boolean claimSweep(Duration period) {
        return freeing(() -> {
            Instant now = CallContext.now();
            if (rows.get(SWEPT) instanceof Swept last
                    && Duration.between(last.time(), now).abs().compareTo(period) < 0) {
                return false;
            }
            rows.set(SWEPT, new Swept(now));
            return true;
        });
    }

    private static String piecesOf(String body) {
        return "piece/" + body + "/";
    }

    private static String pieceKey(String body, long end) {
        return piecesOf(body) + HexFormat.of().toHexDigits(end);
    }

    /** The least text above all that begin with the prefix. */
    private static String endOf(String prefix) {
        int last = prefix.length() - 1;
        while (prefix.charAt(last) == Character.MAX_VALUE) {
            last--;
        }
        return prefix.substring(0, last) + (char) (prefix.charAt(last) + 1);
    }
}
