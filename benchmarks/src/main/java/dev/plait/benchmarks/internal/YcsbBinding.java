package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.View;
import java.net.URL;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.Vector;
import java.util.function.Predicate;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/** The binding for the YCSB client. YCSB makes one per thread; they share one client, as an application's threads do. */
@Slf4j
public final class YcsbBinding extends DB {
    public static final String MAP = "ycsb";

    static final String URL = "plait.url";
    static final String SORTED = "plait.sorted";
    static final String LOCAL_VIEW = "plait.localview";

    private static volatile @Nullable Rows shared;
    private static int users;

    private int fieldCount;

    @Override
    public void init() {
        fieldCount = Integer.parseInt(getProperties().getProperty("fieldcount", "10"));
        acquire(getProperties());
    }

    @Override
    public void cleanup() {
        release();
    }

    private static synchronized void acquire(Properties properties) {
        if (shared == null) {
            String url = properties.getProperty(URL, "plait://127.0.0.1:7400");
            boolean sorted = Boolean.parseBoolean(properties.getProperty(SORTED));
            View view = Boolean.parseBoolean(properties.getProperty(LOCAL_VIEW)) ? View.local() : View.remote();
            shared = url.startsWith(ZooKeeperRows.SCHEME) ? new ZooKeeperRows(url) : new PlaitRows(url, sorted, view);
        }
        users++;
    }

    private static synchronized void release() {
        if (--users == 0) {
            requireNonNull(shared).close();
            shared = null;
        }
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(rows -> {
            byte[] row = rows.get(table + "/" + key);
            if (row != null) {
                select(row, fields, result);
            }
            return row != null;
        });
    }

    private static void select(byte[] row, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        decode(row).forEach((field, value) -> {
            if (fields == null || fields.contains(field)) {
                result.put(field, new ByteArrayByteIterator(value));
            }
        });
    }

    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature.
    public Status scan(
            String table,
            String start,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return attempt(rows -> {
            for (byte[] row : rows.scan(table + "/" + start, count)) {
                HashMap<String, ByteIterator> selected = new HashMap<>();
                select(row, fields, selected);
                result.add(selected);
            }
            return !result.isEmpty();
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        if (values.size() < fieldCount) {
            return modify(table, key, values);
        }
        return attempt(rows -> {
            rows.overwrite(table + "/" + key, encode(toBytes(values)));
            return true;
        });
    }

    /** Reads a row and replaces some of its fields, atomically. */
    static Status modify(String table, String key, Map<String, ByteIterator> values) {
        Map<String, byte[]> changes = toBytes(values);
        return attempt(rows -> rows.modify(table + "/" + key, row -> {
            Map<String, byte[]> fields = decode(row);
            fields.putAll(changes);
            return encode(fields);
        }));
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return attempt(rows -> {
            rows.insert(table + "/" + key, encode(toBytes(values)));
            return true;
        });
    }

    @Override
    public Status delete(String table, String key) {
        return attempt(rows -> rows.delete(table + "/" + key));
    }

    private static Status attempt(Predicate<Rows> foundRow) {
        try {
            return foundRow.test(requireNonNull(shared)) ? Status.OK : Status.NOT_FOUND;
        } catch (Exception e) {
            log.error("An operation failed", e);
            return Status.ERROR;
        }
    }

    private static Map<String, byte[]> toBytes(Map<String, ByteIterator> values) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        values.forEach((field, value) -> fields.put(field, value.toArray()));
        return fields;
    }

    public static byte[] encode(Map<String, byte[]> fields) {
        ByteWriter out = new ByteWriter(1100);
        fields.forEach((field, value) -> out.string(field).bytes(value));
        return out.toArray();
    }

    private static Map<String, byte[]> decode(byte[] row) {
        Map<String, byte[]> fields = new LinkedHashMap<>();
        for (ByteReader in = new ByteReader(row); in.remaining() > 0; ) {
            fields.put(in.string(row.length), in.bytes());
        }
        return fields;
    }
}
