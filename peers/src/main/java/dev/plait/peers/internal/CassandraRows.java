package dev.plait.peers.internal;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.ResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import dev.plait.benchmarks.internal.Rows;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Rows through prepared statements at QUORUM. That is weaker than linearizable, and much faster than SERIAL. A scan goes in
 * the order of the keys' hashes.
 */
public final class CassandraRows implements Rows {
    private final CqlSession session;
    private final PreparedStatement get;
    private final PreparedStatement scan;
    private final PreparedStatement put;
    private final PreparedStatement replace;
    private final PreparedStatement delete;

    public CassandraRows(String addresses) {
        List<InetSocketAddress> nodes = Pattern.compile(",")
                .splitAsStream(addresses)
                .map(address -> new InetSocketAddress(
                        InetAddress.getLoopbackAddress(),
                        URI.create("cql://" + address).getPort()))
                .toList();
        session = CqlSession.builder()
                .addContactPoints(nodes)
                .withLocalDatacenter("datacenter1")
                .withConfigLoader(DriverConfigLoader.programmaticBuilder()
                        .withString(DefaultDriverOption.REQUEST_CONSISTENCY, "QUORUM")
                        .withDuration(DefaultDriverOption.REQUEST_TIMEOUT, Duration.ofSeconds(30))
                        .build())
                .build();
        try {
            if (session.getMetadata().getNodes().values().stream()
                            .filter(node -> node.getOpenConnections() > 0)
                            .count()
                    < nodes.size()) {
                throw new IllegalStateException("Not all nodes have joined.");
            }
            session.execute(
                    "CREATE KEYSPACE IF NOT EXISTS bench WITH replication = {'class': 'SimpleStrategy', 'replication_factor': "
                            + nodes.size() + "}");
            session.execute("CREATE TABLE IF NOT EXISTS bench.rows (id text PRIMARY KEY, value blob)");
            get = session.prepare("SELECT value FROM bench.rows WHERE id = ?");
            scan = session.prepare("SELECT value FROM bench.rows WHERE token(id) >= token(?) LIMIT ?");
            put = session.prepare("INSERT INTO bench.rows (id, value) VALUES (?, ?)");
            replace = session.prepare("UPDATE bench.rows SET value = ? WHERE id = ? IF value = ?");
            delete = session.prepare("DELETE FROM bench.rows WHERE id = ? IF EXISTS");
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public byte @Nullable [] get(String key) {
        return valueOf(session.execute(get.bind(key)).one());
    }

    @Override
    public List<byte[]> scan(String from, int count) {
        return session.execute(scan.bind(from, count))
                .map(row -> requireNonNull(valueOf(row)))
                .all();
    }

    @Override
    public void insert(String key, byte[] row) {
        overwrite(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        session.execute(put.bind(key, ByteBuffer.wrap(row)));
    }

    /** A refusal brings the new value with it. */
    @Override
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        for (byte[] row = get(key); row != null; ) {
            ResultSet answer =
                    session.execute(replace.bind(ByteBuffer.wrap(change.apply(row)), key, ByteBuffer.wrap(row)));
            if (answer.wasApplied()) {
                return true;
            }
            row = valueOf(answer.one());
        }
        return false;
    }

    @Override
    public boolean delete(String key) {
        return session.execute(delete.bind(key)).wasApplied();
    }

    @Override
    public void close() {
        session.close();
    }

    private static byte @Nullable [] valueOf(@Nullable Row row) {
        return row == null ? null : ByteUtils.getArray(requireNonNull(row.getByteBuffer("value")));
    }
}
