package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.Rows;
import dev.plait.benchmarks.internal.compare.Operations;
import java.util.List;
import java.util.function.UnaryOperator;
import lombok.SneakyThrows;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.query.SqlFieldsQuery;
import org.apache.ignite.client.ClientCache;
import org.apache.ignite.client.ClientTransaction;
import org.apache.ignite.client.IgniteClient;
import org.apache.ignite.configuration.ClientConfiguration;
import org.jspecify.annotations.Nullable;

/** Rows through the thin client. Only accounts are in a transactional cache, which is the slower kind. */
public final class IgniteRows implements Rows {
    static final String ROWS = "rows";
    static final String ACCOUNTS = "accounts";

    private final IgniteClient client;
    private final ClientCache<String, byte[]> rows;
    private final ClientCache<String, byte[]> accounts;

    public IgniteRows(String addresses) {
        client = Ignition.startClient(
                new ClientConfiguration().setAddresses(addresses.split(",", -1)).setClusterDiscoveryEnabled(false));
        rows = client.cache(ROWS);
        accounts = client.cache(ACCOUNTS);
    }

    private ClientCache<String, byte[]> cacheOf(String key) {
        return key.startsWith(Operations.ACCOUNTS) ? accounts : rows;
    }

    @Override
    public byte @Nullable [] get(String key) {
        return cacheOf(key).get(key);
    }

    /** An {@code IndexQuery} with a limit is about thirty times slower. */
    @Override
    public List<byte[]> scan(String from, int count) {
        SqlFieldsQuery query = new SqlFieldsQuery("SELECT _val FROM sorted WHERE _key >= ? ORDER BY _key LIMIT ?");
        return rows.query(query.setArgs(from, count)).getAll().stream()
                .map(row -> (byte[]) row.get(0))
                .toList();
    }

    @Override
    public void insert(String key, byte[] row) {
        overwrite(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        cacheOf(key).put(key, row);
    }

    @Override
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        for (byte[] row; (row = get(key)) != null; ) {
            if (cacheOf(key).replace(key, row, change.apply(row))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        try (ClientTransaction transaction = client.transactions().txStart()) {
            accounts.put(first, ofFirst.apply(accounts.get(first)));
            accounts.put(second, ofSecond.apply(accounts.get(second)));
            transaction.commit();
        }
    }

    @Override
    public boolean delete(String key) {
        return cacheOf(key).remove(key);
    }

    @Override
    @SneakyThrows
    public void close() {
        client.close();
    }
}
