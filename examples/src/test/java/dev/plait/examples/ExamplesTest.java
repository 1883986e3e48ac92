package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    @Test
    void userRemembersLoginsAcrossRestart(@TempDir Path directory) {
        Instant noon = Instant.parse("2030-01-01T12:00:00Z");
        try (Plait plait = Plait.builder("file:" + directory)
                .clock(Clock.fixed(noon, ZoneOffset.UTC))
                .connect()) {
            User ada = plait.create("ada", new User("Ada", "right"));
            assertThat(ada.login("wrong")).isFalse();
            assertThat(ada.lastLogin()).isEmpty();
            assertThat(ada.login("right")).isTrue();
            ada.logout();
        }
        try (Plait plait = Plait.connect("file:" + directory)) {
            User ada = plait.open("ada", User.class);
            assertThat(ada.getName()).isEqualTo("Ada");
            assertThat(ada.lastLogin()).contains(noon);
            assertThat(ada.lastLogout()).contains(noon);
        }
    }

    @Test
    void bankMovesMoneyOnceOrNotAtAll() throws Exception {
        try (Plait plait = Plait.connect("mem:")) {
            Bank bank = new Bank(plait);
            assertThat(bank.openAccount("1", "Alice", 100)).isTrue();
            assertThat(bank.openAccount("2", "Bob", 50)).isTrue();
            assertThat(bank.openAccount("2", "Eve", 999)).isFalse();
            long before = plait.address();
            UUID id = UUID.randomUUID();

            assertThatThrownBy(() -> bank.transfer(id, new Bank.Transfer("1", "2", 101)))
                    .hasMessageContaining("too little");
            assertThatThrownBy(() -> bank.transfer(id, new Bank.Transfer("1", "3", 1)))
                    .hasMessageContaining("no account 3");
            bank.transfer(id, new Bank.Transfer("1", "2", 30));
            bank.transfer(id, new Bank.Transfer("1", "2", 30));

            assertThat(bank.balance("1", View.local())).isEqualTo(70);
            assertThat(bank.balance("1", View.at(before))).isEqualTo(100);
            assertThat(bank.audit()).isEqualTo(150);
        }
    }
}
