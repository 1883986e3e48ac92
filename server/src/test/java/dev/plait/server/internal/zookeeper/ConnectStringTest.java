package dev.plait.server.internal.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectStringTest {
    @Test
    void takesSpacesDefaultPortsAndAChroot() {
        assertThat(ConnectString.parse(" a:2182 , b,[::1], /apps/one/ "))
                .isEqualTo(new ConnectString(
                        List.of(new Endpoint("a", 2182), new Endpoint("b", 2181), new Endpoint("::1", 2181)),
                        "/apps/one"));
        assertThat(ConnectString.parse("a/").chroot()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/plait", "zk://a:2181", "a:port", "a/b//c", "a/.."})
    void refusesWhatIsNone(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> ConnectString.parse(text));
    }
}
