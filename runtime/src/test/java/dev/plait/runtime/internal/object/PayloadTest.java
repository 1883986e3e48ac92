package dev.plait.runtime.internal.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.bytes.MalformedException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class PayloadTest {
    private static final Payload SAMPLE = new Payload(
            7,
            6,
            8,
            List.of(
                    new Op.Creation(
                            new Life(2, new Signature("a.B", "B", List.of(List.of("f()", "g()")), List.of("k")), true),
                            new byte[] {9}),
                    new Op.Deletion(),
                    new Op.Adoption(),
                    new Op.Invocation("f()", 3, Instant.ofEpochSecond(-1, 5), 4, List.of(new byte[] {1, 2}))));

    @Test
    void formatStaysAsItIs() {
        String stored = "01" + "0000000000000007" + "00000006" + "08" + "04"
                + "01" + "0000000000000002" + "03612e42" + "0142" + "01020366282903672829" + "01016b" + "01" + "0109"
                + "02" + "05"
                + "00" + "03662829" + "0000000000000003" + "ffffffffffffffffff01" + "05" + "0000000000000004"
                + "01020102";
        assertThat(HexFormat.of().formatHex(SAMPLE.encode())).isEqualTo(stored);
        assertThat(Payload.decode(HexFormat.of().parseHex(stored)))
                .usingRecursiveComparison()
                .isEqualTo(SAMPLE);
    }

    @Test
    void newerFormatAndEveryTruncationAreRefused() {
        byte[] bytes = SAMPLE.encode();
        for (int length = 0; length < bytes.length; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            assertThatThrownBy(() -> Payload.decode(cut)).isInstanceOf(MalformedException.class);
        }
        bytes[0] = 2;
        assertThatThrownBy(() -> Payload.decode(bytes)).hasMessageContaining("format 2");
    }
}
