package dev.plait.runtime.internal.object;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plait.protocol.internal.bytes.MalformedException;

/** Any bytes are either refused as malformed, or are a payload that survives being written again. */
class PayloadFuzzTest {
    @FuzzTest(maxDuration = "30s")
    void decode(byte[] bytes) {
        Payload payload;
        try {
            payload = Payload.decode(bytes);
        } catch (MalformedException refused) {
            return;
        }
        byte[] again = payload.encode();
        assertThat(Payload.decode(again).encode()).isEqualTo(again);
        assertThat(again.length).isLessThanOrEqualTo(bytes.length);
    }
}
