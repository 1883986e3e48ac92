package dev.plait.integration;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/test-classes/") && !location.contains("-tests.jar"))
            .withImportOption(location -> !location.contains("/internal/shaded/"))
            .importPackages("dev.plait");

    /** What each module may use, directly or through these. */
    private static final Map<String, List<String>> DEPENDS_ON = Map.ofEntries(
            Map.entry("protocol", List.of()),
            Map.entry("sequencer", List.of("protocol")),
            Map.entry("logunit", List.of("protocol")),
            Map.entry("runtime", List.of("protocol")),
            Map.entry("objects", List.of("runtime")),
            Map.entry("server", List.of("sequencer", "logunit", "objects")),
            Map.entry("txn", List.of("runtime")),
            Map.entry("codec", List.of()),
            Map.entry("proxy", List.of("objects", "codec")),
            Map.entry("blob", List.of("objects", "codec")),
            Map.entry("block", List.of("objects", "codec")),
            Map.entry("cli", List.of("server", "blob", "block", "txn", "proxy")),
            Map.entry("testkit", List.of("server")),
            Map.entry("spring", List.of("server")),
            Map.entry("examples", List.of("cli")),
            Map.entry("benchmarks", List.of("cli")));

    private static final String CORE =
            "dev\\.plait\\.(sequencer|logunit|protocol|server\\.internal\\.node" + "|runtime\\.internal\\.client)\\..*";

    /** Production's side of the seams, and the blocking wrapper around the log client. */
    private static final String EDGE =
            ".*\\.(netty\\.\\w+|thread\\.\\w+|tls\\.\\w+|FileDisk|CommitHints|JournalSlices|ThreadedLogClient|WriteWindow|LogClients"
                    + "|PublicLog|LogAccess|Call|StoreUrl|EmbeddedStores)(\\$.*)?";

    private static final String OUTSIDE_WORLD = ".*io\\.netty\\..*|java\\.net\\..*|java\\.nio\\.(file|channels)\\..*"
            + "|java\\.io\\.(File|RandomAccessFile).*|java\\.lang\\.Thread.*|java\\.time\\.Clock|java\\.util\\.Timer"
            + "|java\\.security\\.SecureRandom|java\\.util\\.concurrent\\.(locks\\..*|ThreadLocalRandom|Executors"
            + "|ForkJoinPool|.*PoolExecutor|CountDownLatch|Semaphore|.*BlockingQueue)";

    private static final String UNSEEDED_OR_BLOCKING =
            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis|identityHashCode)\\(.*"
                    + "|java\\.time\\.\\w+\\.now\\(.*|java\\.lang\\.Math\\.random\\(.*|java\\.util\\.UUID\\.randomUUID\\(.*"
                    + "|java\\.util\\.(Splittable)?Random\\.<init>\\(\\)|.*\\.parallel(Stream)?\\(\\)|java\\.lang\\.Object\\.wait\\(.*"
                    + "|.*\\.(CompletableFuture|Call)\\.(get|join|await|\\w+Async)\\(.*";

    private static final String HASH_ORDER =
            "java\\.util\\.(concurrent\\.Concurrent|Identity|Weak)?Hash(Map|Set)\\.<init>\\(.*"
                    + "|java\\.util\\.stream\\.Collectors\\.to(Set|Unmodifiable(Set|Map))\\(.*";

    @Test
    void modulesUseOnlyWhatLiesBeneathThem() {
        DEPENDS_ON.keySet().forEach(module -> {
            Set<String> allowed = reachableFrom(module);
            noClasses()
                    .that()
                    .resideInAPackage("dev.plait." + module + "..")
                    .should()
                    .dependOnClassesThat(named("dev\\.plait\\.(?!(" + String.join("|", allowed) + ")\\.).*"))
                    .check(PRODUCT);
        });
    }

    @Test
    void eachModuleHasOnePublicPackage() {
        String modules = String.join("|", DEPENDS_ON.keySet());
        classes()
                .should()
                .haveNameMatching("dev\\.plait\\.(" + modules + ")\\.(internal\\..*|[^.]+)")
                .check(PRODUCT);
    }

    @Test
    void collectionsAndExamplesNeedNothingThatAUserLacks() {
        for (String module : List.of("objects", "blob", "txn", "examples")) {
            noClasses()
                    .that()
                    .resideInAPackage("dev.plait." + module + "..")
                    .should()
                    .dependOnClassesThat(named("dev\\.plait\\.(?!" + module + "\\.)\\w+\\.internal\\..*"))
                    .check(PRODUCT);
        }
    }

    @Test
    void coreReachesTheWorldOnlyThroughItsSeams() {
        determinismRules(named(CORE).and(DescribedPredicate.not(named(EDGE)))).forEach(rule -> rule.check(PRODUCT));
    }

    @Test
    void everyDeterminismRuleCanFail() {
        JavaClasses offender = new ClassFileImporter().importClasses(Offender.class);
        assertThat(determinismRules(named(".*")))
                .allMatch(rule -> rule.evaluate(offender).hasViolation());
    }

    static final class Offender {
        List<Object> offend() {
            return List.of(Thread.currentThread(), System.nanoTime(), new HashSet<String>());
        }
    }

    private static List<ArchRule> determinismRules(DescribedPredicate<JavaClass> core) {
        return List.of(
                noClasses().that(core).should().dependOnClassesThat(named(OUTSIDE_WORLD)),
                noClasses().that(core).should().accessTargetWhere(target(UNSEEDED_OR_BLOCKING)),
                noClasses().that(core).should().accessTargetWhere(target(HASH_ORDER)));
    }

    private static DescribedPredicate<JavaClass> named(String regex) {
        return DescribedPredicate.describe(
                "match " + regex, type -> type.getName().matches(regex));
    }

    private static DescribedPredicate<JavaAccess<?>> target(String regex) {
        return DescribedPredicate.describe(
                "matches " + regex, access -> access.getTarget().getFullName().matches(regex));
    }

    private static Set<String> reachableFrom(String module) {
        Set<String> reachable = new TreeSet<>(List.of(module));
        DEPENDS_ON.get(module).forEach(next -> reachable.addAll(reachableFrom(next)));
        return reachable;
    }
}
