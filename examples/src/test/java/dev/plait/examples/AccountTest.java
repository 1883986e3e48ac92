package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import dev.plait.testkit.ObjectChecker;
import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

@PlaitTest
class AccountTest {
    @Test
    void paysOnlyWhatItHas(Plait plait) {
        Account alice = plait.open("alice", Account.class);
        Account bob = plait.open("bob", Account.class);
        alice.deposit(100);
        assertThat(alice.pay(bob, 70)).isTrue();
        assertThat(alice.pay(bob, 70)).isFalse();
    }

    @Test
    @PlaitTest(nodes = 1)
    void outlastsARestart(Plait plait, TestCluster cluster) {
        plait.open("alice", Account.class).deposit(100);
        cluster.stop(0);
        cluster.start(0);
        assertThat(cluster.connect().open("alice", Account.class).balance()).isEqualTo(100);
    }

    @Test
    void isFitToShare() {
        ObjectChecker<Account> checker = ObjectChecker.of(Account.class).varyLocale();
        checker.check();
        checker.checkHistory(Path.of("src/test/resources/account.history"));
    }
}
