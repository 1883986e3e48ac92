package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.StoredAs;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DefinitionsTest extends Bank {
    record Wider(long id, String email, String city, long balance, int age) {}

    record Renamed(long id, String email, @StoredAs("city") String town, long balance) {}

    private Database.Builder declaring(Keyspace<?, ?>... keyspaces) {
        return Database.builder(plait, "bank").declare(keyspaces);
    }

    @Test
    void aChangedTableIsRefusedAndTheOwnerCarriesOn() {
        Database owner = keep(declaring(ACCOUNTS).open());
        assertThatThrownBy(declaring(Table.of("accounts", Wider.class, Long.class, "id"))::open)
                .isInstanceOf(TableDefinitionException.class)
                .hasMessageContainingAll("'accounts'", "int age", "copy the rows");
        assertThatThrownBy(declaring(Table.of("accounts", Account.class, String.class, "email"))::openStandby)
                .isInstanceOf(TableDefinitionException.class);
        put(owner, 1, 10);
    }

    @Test
    void aRecordAndItsComponentsCanBeRenamed() {
        put(keep(declaring(ACCOUNTS).open()), 1, 10);
        Table<Long, Renamed> renamed = Table.of("accounts", Renamed.class, Long.class, "id");
        Renamed row = keep(declaring(renamed).open()).transact(tx -> tx.get(renamed, 1L));
        assertThat(row.town()).isEqualTo("city 1");
    }

    @Test
    void aNewIndexIsBuiltAndReachesStandbysWhole() {
        keep(declaring(ACCOUNTS).open()).transact(tx -> {
            LongStream.range(0, 2500).forEach(id -> tx.insert(ACCOUNTS, account(id, 1)));
        });
        Database standby = keep(bank(plait).openStandby());
        assertThatThrownBy(() -> standby.snapshot(Bank::total)).hasMessageContaining("has not built");

        assertThat(open().snapshot(Bank::total)).isEqualTo(2500);

        standby.catchUp();
        assertThat(standby.snapshot(Bank::total)).isEqualTo(2500);
        assertThat(open().snapshot(Bank::total)).isEqualTo(2500);
    }

    @Test
    void aUniqueIndexOverDuplicatesIsRefusedAndCanBeBuiltOnceTheyAreGone() {
        keep(declaring(ACCOUNTS).open()).transact(tx -> {
            LongStream.range(0, 1500).forEach(id -> tx.insert(ACCOUNTS, account(id, 1)));
            tx.insert(ACCOUNTS, new Account(2000, "7@example.com", "Oslo", 1));
        });
        assertThatThrownBy(this::open).isInstanceOf(DuplicateKeyException.class).hasMessageContaining("7@example.com");

        keep(declaring(ACCOUNTS).open()).transact(tx -> tx.delete(ACCOUNTS, 7L));

        assertThat(open().snapshot(Bank::total)).isEqualTo(1500);
    }

    @Test
    void anIndexMustBeDeclaredOrDroppedAndAnUndeclaredTableIsKept() {
        put(open(), 1, 10);
        assertThatThrownBy(declaring(BY_EMAIL)::open).hasMessageContaining("drop(\"accounts.by-city\")");
        put(keep(declaring(BY_EMAIL).drop("accounts.by-city").open()), 2, 20);
        keep(declaring(ORDERS).open()).checkpoint();
        assertThat(open().snapshot(Bank::total)).isEqualTo(30);
    }

    @Test
    void aDroppedTableTakesItsRowsAndIndexesAlong() {
        put(open(), 1, 10);
        keep(declaring().drop("accounts").open());
        assertThat(open().snapshot(Bank::total)).isZero();
        assertThatThrownBy(bank(plait).drop("orders")::open).hasMessageContaining("both declared and dropped");
    }

    @Test
    void aStandbysDropSparesATableThatWasMadeAfterItOpened() {
        put(open(), 1, 10);
        keep(declaring().drop("accounts").open());
        Database standby = keep(declaring().drop("accounts").openStandby());
        put(open(), 2, 20);

        standby.takeOver();

        assertThat(open().snapshot(Bank::total)).isEqualTo(20);
    }

    @Test
    void aStandbyStopsWhenItsTableBecomesAnother() {
        open();
        Database standby = keep(bank(plait).openStandby());
        keep(declaring().drop("accounts").open());
        keep(declaring(Table.of("accounts", Wider.class, Long.class, "id")).open());

        assertThatThrownBy(standby::catchUp).hasMessageContaining("is stored as");
        assertThatThrownBy(() -> accounts(standby)).hasMessageContaining("has stopped");
        assertThatThrownBy(standby.whenOwner()::join).hasCauseInstanceOf(TableDefinitionException.class);
    }
}
