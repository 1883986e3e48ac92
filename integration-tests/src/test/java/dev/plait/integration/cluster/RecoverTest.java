package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.process.Programs;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class RecoverTest extends WithCluster {
    private static final Pattern MISSING = Pattern.compile("(?m)^missing +(\\d+)(?: to (\\d+))?$");

    private final Ledger ledger = new Ledger();

    @Test
    void oneSurvivorOfThreeBecomesANewCluster() throws Exception {
        Cluster cluster = cluster();
        cluster.found(0, 1, 2);
        ledger.write(cluster.url(0), 500, 100);
        long trimmed;
        try (Plait plait = Plait.connect(cluster.url(0))) {
            plait.open("counter", Load.Counter.class).add(42);
            trimmed = plait.log().append("trimmed", new byte[10]);
            plait.log().trim("trimmed", trimmed);
        }
        UUID former = cluster.status(0).cluster();
        String survivor = cluster.data(2).toString();
        assertThat(plait("recover", survivor).err()).contains("locked by another process");
        cluster.kill(0, 1, 2);
        Map<Path, Long> before = checksums(cluster.data(2));

        String target = cluster.data(3).toString();
        Programs.Result rehearsal = plait("recover", survivor, "--data", target);
        assertThat(rehearsal.status()).isZero();
        assertThat(rehearsal.out())
                .contains("0 addresses are missing", "unknown", cluster.addresses(0), cluster.addresses(1))
                .doesNotContain("recovered");
        assertThat(cluster.data(3)).doesNotExist();

        assertThat(plait("recover", "--force", survivor, "--data", target).out())
                .startsWith(rehearsal.out());
        assertThat(plait("recover", "--force", survivor, "--data", target).err())
                .contains("never overwritten");
        assertThat(checksums(cluster.data(2))).isEqualTo(before);

        cluster.found(3, 4, 5);
        assertThat(cluster.status(4).cluster()).isNotEqualTo(former);
        cluster.kill(3);
        ledger.write(cluster.url(4), 100, 100);
        ledger.assertAllIn(cluster.url(5));
        try (Plait plait = Plait.connect(cluster.url(4))) {
            assertThat(plait.open("counter", Load.Counter.class).get()).isEqualTo(42);
            assertThatThrownBy(() -> plait.log().read("trimmed", 0, 1)).isInstanceOf(TrimmedException.class);
        }
    }

    @Test
    void namesExactlyTheAddressesThatWereLost() throws Exception {
        Cluster cluster = cluster();
        cluster.options("--copies", "2", "--seeds", cluster.addresses(0, 1, 2, 3, 4));
        cluster.start(0, 1, 2, 3, 4);
        cluster.awaitServing(0, 1, 2, 3, 4);
        ledger.write(cluster.url(0), 1000, 3000);
        long last = ledger.addresses().last();
        int[] pair = pairThatLacksSomeEntries(cluster);
        cluster.kill(0, 1, 2, 3, 4);

        assertThat(recover(cluster, 0, 1, 2, 3)).isEmpty();
        Set<Long> lost = recover(cluster, pair[0], pair[1]);
        assertThat(lost).isNotEmpty().hasSizeLessThan((int) last);

        damageASegment(cluster.data(pair[0]));
        assertThat(recover(cluster, pair[1], pair[0])).containsAll(lost).hasSizeGreaterThan(lost.size());

        new Ledger().write("file:" + cluster.data(5), 1, 1);
        assertThat(plait("recover", cluster.data(0).toString(), cluster.data(5).toString())
                        .err())
                .contains("belongs to cluster", "Leave one of them out");
    }

    @Test
    void doesNotVouchForTheEndOfADamagedLog() throws Exception {
        Cluster cluster = cluster();
        ledger.write("file:" + cluster.data(0), 100, 3000);
        assertThat(plait("recover", cluster.data(0).toString()).out()).startsWith("found        100 entries");

        damageASegment(cluster.data(0));
        assertThat(recover(cluster, 0)).isNotEmpty();
        assertThat(plait("recover", cluster.data(0).toString()).out()).contains("and later: every directory");
    }

    /** Node ids are random, and with them the shards: some pairs happen to have every stripe. */
    private static int[] pairThatLacksSomeEntries(Cluster cluster) {
        NodeStatus status = cluster.status(0);
        ToLongFunction<int[]> lack = pair -> {
            long lacked = ~(cluster.memberAt(status, pair[0]).shards()
                    | cluster.memberAt(status, pair[1]).shards());
            return (long) Long.bitCount(lacked & Shards.ALL_STRIPES) * Long.bitCount(lacked & Shards.ALL_PARTITIONS);
        };
        return IntStream.range(0, 25)
                .mapToObj(i -> new int[] {i / 5, i % 5})
                .filter(pair -> pair[0] < pair[1])
                .max(Comparator.comparingLong(lack))
                .orElseThrow();
    }

    /** Returns the addresses that the new store lacks, having checked that the report names just those. */
    private Set<Long> recover(Cluster cluster, int... survivors) throws Exception {
        Path target = directory.resolve("from-" + Arrays.toString(survivors));
        List<String> arguments = new ArrayList<>(List.of("recover", "--force", "--data", target.toString()));
        Arrays.stream(survivors)
                .forEach(node -> arguments.add(cluster.data(node).toString()));
        Programs.Result result = plait(arguments.toArray(String[]::new));
        assertThat(result.status()).as(result.err()).isZero();

        Set<Long> reported = new TreeSet<>();
        MISSING.matcher(result.out())
                .results()
                .forEach(run -> LongStream.rangeClosed(
                                Long.parseLong(run.group(1)), Long.parseLong(run.group(run.group(2) == null ? 1 : 2)))
                        .forEach(reported::add));
        Pattern.compile("(?m)^unknown +(\\d+) and later")
                .matcher(result.out())
                .results()
                .forEach(tail -> reported.addAll(ledger.addresses().tailSet(Long.parseLong(tail.group(1)))));
        Set<Long> lost = new TreeSet<>(ledger.addresses());
        lost.removeAll(ledger.addressesIn("file:" + target));
        assertThat(reported).isEqualTo(lost);
        return lost;
    }

    private static void damageASegment(Path data) throws IOException {
        try (Stream<Path> files = Files.list(data)) {
            for (Path file : files.filter(path -> path.getFileName().toString().startsWith("segment-"))
                    .toList()) {
                byte[] bytes = Files.readAllBytes(file);
                Arrays.fill(bytes, 100_000, 200_000, (byte) 0);
                Files.write(file, bytes);
            }
        }
    }

    private static Map<Path, Long> checksums(Path data) throws IOException {
        Map<Path, Long> sums = new TreeMap<>();
        try (Stream<Path> files = Files.walk(data)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                CRC32C crc = new CRC32C();
                crc.update(Files.readAllBytes(file));
                sums.put(file, crc.getValue());
            }
        }
        return sums;
    }
}
