package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.internal.codec.Tree.Named;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Hashes a state's {@link Tree}. It is part of the checkpoint format. The items of a hash table count as a set.
 *
 * <p>Objects with several references may form cycles, and are met in an order that depends on those tables. So each is
 * hashed from the previous round's hashes of the others, for a fixed number of rounds, and all of them count.
 */
final class Digest {
    private static final int ROUNDS = 3;

    private final List<Shared> repeated = new ArrayList<>();
    private final IdentityHashMap<Shared, Long> hashes = new IdentityHashMap<>();

    private Digest() {}

    static long of(@Nullable Object tree) {
        Digest digest = new Digest();
        long root = digest.hash(tree);
        long sum = 0;
        for (int round = 0; round < ROUNDS && !digest.repeated.isEmpty(); round++) {
            sum = digest.refine();
            root = digest.hash(tree);
        }
        return join(root, sum);
    }

    private long refine() {
        List<Long> next = new ArrayList<>();
        // The list grows during the first round.
        for (int i = 0; i < repeated.size(); i++) {
            next.add(join(1, hash(repeated.get(i).content)));
        }
        long sum = 0;
        for (int i = 0; i < next.size(); i++) {
            hashes.put(repeated.get(i), next.get(i));
            sum += next.get(i);
        }
        return sum;
    }

    private long hash(@Nullable Object node) {
        if (node instanceof Shared shared) {
            if (shared.repeated && hashes.putIfAbsent(shared, 0L) == null) {
                repeated.add(shared);
            }
            return shared.repeated ? requireNonNull(hashes.get(shared)) : hash(shared.content);
        } else if (node instanceof byte[] bytes) {
            CRC32C crc = new CRC32C();
            crc.update(bytes);
            return join(2L + bytes.length, crc.getValue());
        } else if (node instanceof Named named) {
            Kind kind = Kind.named(named.name());
            boolean unordered = kind != null && kind.isUnordered() && named.content() instanceof List<?>;
            return join(text(named.name()), unordered ? sum(Tree.list(named.content())) : hash(named.content()));
        } else if (node instanceof List<?> items) {
            long hash = 3;
            for (Object item : items) {
                hash = join(hash, hash(item));
            }
            return hash;
        } else if (node instanceof Map<?, ?> fields) {
            long hash = 4;
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                hash += join(text((String) field.getKey()), hash(field.getValue()));
            }
            return hash;
        } else if (node instanceof Long number) {
            return join(5, number);
        } else if (node instanceof Double || node instanceof Float) {
            // Java versions print these differently.
            return join(6, Double.doubleToLongBits(((Number) node).doubleValue()));
        }
        return node == null ? 7 : text(node.toString());
    }

    private long sum(List<?> items) {
        long sum = 0;
        for (Object item : items) {
            sum += join(8, hash(item));
        }
        return sum;
    }

    private static long text(String text) {
        return KeyHash.hashStream(text);
    }

    private static long join(long first, long second) {
        return KeyHash.mix(KeyHash.mix(first) + second);
    }
}
