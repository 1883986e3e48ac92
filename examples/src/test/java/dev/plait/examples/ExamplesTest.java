package dev.plait.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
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

    @Test
    void programsPrintWhatTheyShow() {
        PrintStream original = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Stream.<Consumer<String[]>>of(Namespace::main, Ledger::main, JobScheduler::main, AdAnalytics::main)
                    .forEach(program -> program.accept(new String[0]));
        } finally {
            System.setOut(original);
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "east has [], west has [quota]",
                        "Writer 1 does not have the ledger.",
                        "[mkdir /a, touch /a/b]",
                        "running [1]",
                        "running [2]",
                        "{/home=Summary[views=2, visitors=1, hottestCell=[1, 0]]}");
    }
}
