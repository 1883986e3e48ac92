package dev.plait.server.internal.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.TrimHolds;
import java.util.List;
import org.junit.jupiter.api.Test;

class GapsTest {
    private final Gaps gaps = new Gaps(10);

    private long floorAfter(long address, Part... parts) {
        gaps.add(List.of(new Entry(address, new Origin(1, 1, address), 0, List.of(parts))), address);
        return gaps.floor();
    }

    private static Part data(String stream) {
        return Part.data(stream, new byte[1]);
    }

    @Test
    void theFloorRisesToEachGapAndPastWhatALaterTrimMayHaveTaken() {
        floorAfter(11, Part.trim("raw", 5));
        floorAfter(12, data("raw"));
        assertThat(floorAfter(20, data("raw"))).as("a gap").isEqualTo(19);
        assertThat(floorAfter(21, Part.trim("object.release:", 0), Part.trim(TrimHolds.PREFIX + "x", 20)))
                .isEqualTo(19);
        assertThat(floorAfter(22, Part.trim("object:a", 18), Part.trim("object.life:a", 19)))
                .as("the base")
                .isEqualTo(20);
        assertThat(floorAfter(23, data(SnapshotTable.STREAM))).isEqualTo(20);
        assertThat(floorAfter(24, Part.trim("object.life:b", 3)))
                .as("a snapshot may have kept it")
                .isEqualTo(23);
        assertThat(floorAfter(25, Part.trim("raw", 12))).as("an unknown owner").isEqualTo(25);
        assertThat(floorAfter(26, data("raw"), Part.trim("other", 26)))
                .as("a lost part")
                .isEqualTo(26);
        gaps.add(List.of(), 30);
        assertThat(gaps.floor()).isEqualTo(30);
        assertThat(gaps.wholeThrough()).isEqualTo(12);
    }
}
