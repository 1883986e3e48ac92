package dev.plait.protocol.internal.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RangesTest {
    @Test
    void agreesWithASetOfAddresses() {
        Random random = new Random(1);
        Ranges ranges = Ranges.NONE;
        TreeSet<Long> model = new TreeSet<>();
        for (int step = 0; step < 5000; step++) {
            long after = random.nextInt(60);
            long through = after + random.nextInt(-2, 8);
            List<Long> addresses =
                    LongStream.rangeClosed(after + 1, through).boxed().toList();
            if (random.nextBoolean()) {
                ranges = ranges.plus(after, through);
                model.addAll(addresses);
            } else {
                ranges = ranges.minus(after, through);
                addresses.forEach(model::remove);
            }
            assertThat(ranges).isEqualTo(Ranges.of(List.copyOf(model)));
            assertThat(ranges.size()).isEqualTo(model.size());
            assertThat(LongStream.range(0, 70).filter(ranges::contains)).containsExactlyElementsOf(model);
        }
    }
}
