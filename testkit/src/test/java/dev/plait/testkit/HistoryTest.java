package dev.plait.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.DroppedFields;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoredAs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
    private Path file;

    static class Stock {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Mutator
        void add(@ConflictKey String item, int amount) {
            counts.merge(item, amount, Integer::sum);
        }
    }

    /** Renamed throughout, widened, and given a field and a mutator. */
    @StoredAs("Stock")
    static class Inventory {
        @StoredAs("counts")
        private final Map<String, Long> levels = new TreeMap<>();

        @SuppressWarnings("UnusedVariable")
        private int audits = 7;

        @Mutator(aliases = "add(String,int)")
        void receive(@ConflictKey String item, long amount) {
            levels.put(item, levels.getOrDefault(item, 0L) + amount);
        }

        @Mutator
        void audit() {
            audits++;
        }
    }

    @StoredAs("Stock")
    static class ChangedBody {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Mutator
        void add(@ConflictKey String item, int amount) {
            counts.merge(item, Math.max(0, amount), Integer::sum);
        }
    }

    @StoredAs("Stock")
    static class RenamedField {
        private final Map<String, Integer> levels = new TreeMap<>();

        @Mutator
        void add(@ConflictKey String item, int amount) {
            levels.merge(item, amount, Integer::sum);
        }
    }

    /** {@link Inventory} without its audits. */
    @StoredAs("Stock")
    @DroppedFields("audits")
    static class LostMutator {
        private final Map<String, Long> counts = new TreeMap<>();

        @Mutator(aliases = "add(String,int)")
        void receive(@ConflictKey String item, long amount) {
            counts.merge(item, amount, Long::sum);
        }
    }

    @StoredAs("Stock")
    static class ChangedKey {
        private final Map<String, Integer> counts = new TreeMap<>();

        @Mutator
        void add(String item, @ConflictKey int amount) {
            counts.merge(item, amount, Integer::sum);
        }
    }

    @BeforeEach
    void saveTheFirstVersion(@TempDir Path directory) {
        file = directory.resolve("new/stock.history");
        assertThat(failure(Stock.class)).contains(file.toString(), "had no calls of Stock.add", "Commit it");
    }

    private void check(Class<?> version) {
        ObjectChecker.of(version).checkHistory(file);
    }

    private String failure(Class<?> version) {
        return requireNonNull(catchThrowableOfType(AssertionError.class, () -> check(version)), "it passed")
                .getMessage();
    }

    @Test
    void sameVersionPassesAndLeavesTheFileAlone() throws IOException {
        String saved = Files.readString(file);
        check(Stock.class);
        assertThat(file).hasContent(saved);
    }

    @Test
    void readsAFileThatAnEarlierBuildWrote() throws Exception {
        Files.copy(Path.of(getClass().getResource("stock.history").toURI()), file, StandardCopyOption.REPLACE_EXISTING);
        check(Stock.class);
        assertThat(failure(ChangedBody.class)).contains("rewrites its history");
    }

    @Test
    void allowedChangesPassOnceTheNewMutatorsAreSaved() throws IOException {
        String saved = Files.readString(file);
        assertThat(failure(Inventory.class)).contains("had no calls of Inventory.audit, Inventory.receive");
        check(Inventory.class);
        assertThat(Files.readString(file)).startsWith(saved);

        assertThat(failure(LostMutator.class))
                .contains("cannot read its history", "has no mutator or accessor audit()");
    }

    @Test
    void changedBodyFailsAtTheFirstCallThatShowsIt() throws IOException {
        String saved = Files.readString(file);
        assertThat(failure(ChangedBody.class))
                .contains(
                        "ChangedBody rewrites its history (the run at line ", ", -1)\nThe state\n  as it was saved is");
        assertThat(file).hasContent(saved);
    }

    @Test
    void changesThatLoseDataFail() {
        assertThat(failure(RenamedField.class)).contains("RenamedField.counts is gone", "@StoredAs(\"counts\")");
        assertThat(failure(ChangedKey.class)).contains("A key type cannot change");
    }

    @Test
    void survivesEditorsAndGit() throws IOException {
        String saved = Files.readString(file);
        for (String variant : List.of(
                "\ufeff" + saved.replace("\n", "\r\n"),
                saved.replace(" ", " \t").strip())) {
            Files.writeString(file, variant);
            check(Stock.class);
            assertThat(failure(ChangedBody.class)).contains("rewrites its history");
            assertThat(failure(Inventory.class)).contains("had no calls");
            check(Inventory.class);
        }
    }

    @Test
    void refusesDamageAndLeavesItAlone() throws IOException {
        String saved = Files.readString(file);
        Map.of(
                        saved.substring(0, saved.lastIndexOf("end ")),
                        "cut short",
                        saved.replaceFirst("\ncall .*", ""),
                        "checksum",
                        saved.replaceFirst("\ncall ", "\ncall !"),
                        "not Base64",
                        saved.replaceFirst("\ncall ", "\n<<<<<<< HEAD\ncall "),
                        "merge conflict",
                        saved.replace("plait-history 1", "plait-history 2"),
                        "Upgrade",
                        new String(saved.getBytes(StandardCharsets.UTF_16LE), UTF_8),
                        "UTF-16",
                        "my notes",
                        "another kind of file")
                .forEach((text, cause) -> {
                    assertThatCode(() -> Files.writeString(file, text)).doesNotThrowAnyException();
                    assertThatThrownBy(() -> check(Stock.class))
                            .isInstanceOf(PlaitException.class)
                            .hasMessageContainingAll(file.toString(), cause);
                    assertThat(file).content(UTF_8).isEqualTo(text);
                });
    }
}
