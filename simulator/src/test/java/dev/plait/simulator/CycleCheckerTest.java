package dev.plait.simulator;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CycleCheckerTest {
    private final List<Step> steps = new ArrayList<>();

    private Step step(long began, long ended, String... appends) {
        Step step = new Step(steps.size() + 1, began);
        step.ended = ended;
        step.fate = Operation.Fate.DONE;
        step.appends.addAll(List.of(appends));
        steps.add(step);
        return step;
    }

    private void assertRefused(Map<String, List<Long>> lists, String reason) {
        assertThatThrownBy(() -> CycleChecker.check(steps, lists))
                .isInstanceOf(Violation.class)
                .hasMessageContaining(reason);
    }

    @Test
    void readMayMissAWriteOnlyWhileTheyOverlap() {
        step(0, 2, "a");
        Step reader = step(1, 4);
        reader.saw("a", List.of());
        CycleChecker.check(steps, Map.of("a", List.of(1L)));
        reader.began = 3;
        assertRefused(Map.of("a", List.of(1L)), "No serial order");
    }

    @Test
    void writeSkewIsACycle() {
        step(0, 9, "a").saw("b", List.of());
        step(1, 8, "b").saw("a", List.of());
        assertRefused(Map.of("a", List.of(1L), "b", List.of(2L)), "No serial order");
    }

    @Test
    void failedAttemptMustNotSeeHalfATransaction() {
        step(0, 9, "a", "b");
        Step failed = step(1, Long.MAX_VALUE);
        failed.fate = Operation.Fate.FAILED;
        failed.saw("a", List.of(1L));
        failed.saw("b", List.of());
        assertRefused(Map.of("a", List.of(1L), "b", List.of(1L)), "No serial order");
    }

    @Test
    void writesHappenExactlyOnce() {
        Step step = step(0, 1, "a", "b");
        assertRefused(Map.of("a", List.of(1L)), "Lost write");
        assertRefused(Map.of("a", List.of(1L, 1L), "b", List.of(1L)), "a write too many");
        step.fate = Operation.Fate.FAILED;
        assertRefused(Map.of("a", List.of(1L), "b", List.of(1L)), "a write too many");
    }
}
