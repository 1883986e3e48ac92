package dev.plait.peers.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Rows;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.Client;
import io.etcd.jetcd.KV;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import lombok.SneakyThrows;
import org.jspecify.annotations.Nullable;

/** Rows through jetcd. Reads are linearizable, and a change is conditional on the revisions that were read. */
public final class EtcdRows implements Rows {
    private static final ByteSequence END = ByteSequence.from(new byte[] {0});

    private final Client client;
    private final KV store;

    public EtcdRows(String addresses) {
        client = Client.builder().endpoints(addresses.split(",", -1)).build();
        store = client.getKVClient();
    }

    @Override
    public byte @Nullable [] get(String key) {
        List<KeyValue> found = await(store.get(bytes(key))).getKvs();
        return found.isEmpty() ? null : found.get(0).getValue().getBytes();
    }

    @Override
    public List<byte[]> scan(String from, int count) {
        GetOption range = GetOption.builder().withRange(END).withLimit(count).build();
        return await(store.get(bytes(from), range)).getKvs().stream()
                .map(row -> row.getValue().getBytes())
                .toList();
    }

    @Override
    public void insert(String key, byte[] row) {
        overwrite(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        var unused = await(store.put(bytes(key), ByteSequence.from(row)));
    }

    @Override
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        return modify(List.of(key), List.of(change));
    }

    @Override
    public void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        var unused = modify(List.of(first, second), List.of(ofFirst, ofSecond));
    }

    /** As in etcd's own STM, a refusal brings the new values with it. */
    private boolean modify(List<String> keys, List<UnaryOperator<byte[]>> changes) {
        Op[] reads =
                keys.stream().map(key -> Op.get(bytes(key), GetOption.DEFAULT)).toArray(Op[]::new);
        TxnResponse answer = await(store.txn().Then(reads).commit());
        do {
            List<KeyValue> rows = answer.getGetResponses().stream()
                    .flatMap(one -> one.getKvs().stream())
                    .toList();
            if (rows.size() < keys.size()) {
                return false;
            }
            Cmp[] unchanged = new Cmp[rows.size()];
            Op[] writes = new Op[rows.size()];
            for (int i = 0; i < rows.size(); i++) {
                KeyValue row = rows.get(i);
                unchanged[i] = new Cmp(row.getKey(), Cmp.Op.EQUAL, CmpTarget.modRevision(row.getModRevision()));
                writes[i] = Op.put(
                        row.getKey(),
                        ByteSequence.from(changes.get(i).apply(row.getValue().getBytes())),
                        PutOption.DEFAULT);
            }
            answer = await(store.txn().If(unchanged).Then(writes).Else(reads).commit());
        } while (!answer.isSucceeded());
        return true;
    }

    @Override
    public boolean delete(String key) {
        return await(store.delete(bytes(key))).getDeleted() > 0;
    }

    @Override
    public void close() {
        client.close();
    }

    @SneakyThrows
    private static <T> T await(CompletableFuture<T> call) {
        return call.get(30, TimeUnit.SECONDS);
    }

    private static ByteSequence bytes(String key) {
        return ByteSequence.from(key, UTF_8);
    }
}
