package dev.plait.protocol.internal.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayoutTest {
    private static final Member A = member(1);
    private static final Member B = member(2);
    private static final Layout FOUNDING = Layout.alone(A).next(10, 5).founding(A, List.of(A.address()), 3);

    private static Member member(int number) {
        return new Member(
                new NodeId(new UUID(0, number)), new Endpoint("n", number), true, true, Member.Standing.STAYING);
    }

    private static Layout withSecondSeat(long shards) {
        return FOUNDING.with(
                List.of(A, B), A.id(), List.of(new Layout.Seat(A.id(), Shards.ALL), new Layout.Seat(B.id(), shards)));
    }

    @Test
    void noEpochEndsBeforeItBeganOrLeavesAShardWithOneCopy() {
        assertThat(withSecondSeat(Shards.ALL).next(10, 0).commitMillis()).isEqualTo(5);
        assertThatThrownBy(() -> withSecondSeat(Shards.ALL).next(9, 0)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> withSecondSeat(Shards.ALL - 1).next(10, 0)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void formatAndShardingStayAsTheyAre() {
        String id = "00000000000000000000000000000001";
        assertThat(HexFormat.of().formatHex(FOUNDING.encode()))
                .isEqualTo("01" + id + "01016e01" + "01" + id + "016e01010100" + "03" + id + "01" + id + "ffffffff0f"
                        + "010a" + "05");
        assertThat(Stream.of("a", "b", "object:c").map(name -> Long.numberOfTrailingZeros(Shards.ofStream(name))))
                .containsExactly(24, 29, 13);
    }
}
