package dev.plait.runtime.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class WriteWindowTest {
    private final WriteWindow window = new WriteWindow();

    private List<CompletableFuture<Boolean>> fillWith(int bytes) throws InterruptedException {
        List<CompletableFuture<Boolean>> answers = new ArrayList<>();
        for (var answer = new CompletableFuture<Boolean>();
                window.enter(bytes, answer, 0);
                answer = new CompletableFuture<>()) {
            answers.add(answer);
        }
        return answers;
    }

    @Test
    void smallWritesAreBoundedByTheirNumberAndLargeOnesByTheirBytes() throws InterruptedException {
        List<CompletableFuture<Boolean>> small = fillWith(10);
        assertThat(small).hasSize(2048);
        small.forEach(answer -> answer.complete(true));

        assertThat(fillWith(10 << 20)).hasSize(6);
    }

    @Test
    void roomComesBackInPortionsFromFailuresToo() throws InterruptedException {
        List<CompletableFuture<Boolean>> answers = fillWith(10);
        answers.subList(0, 31).forEach(answer -> answer.complete(true));
        assertThat(fillWith(10)).isEmpty();

        answers.get(31).completeExceptionally(new IllegalStateException());
        assertThat(fillWith(10)).hasSize(32);
    }

    @Test
    void whatIsHeldBackNeverKeepsTheLargestWriteOut() throws InterruptedException {
        Random random = new Random(1);
        for (int round = 0; round < 50; round++) {
            fillWith(random.nextInt(2 << 20)).forEach(answer -> answer.complete(true));

            assertThat(window.enter(Limits.FRAME_BYTES, CompletableFuture.completedFuture(true), 0))
                    .isTrue();
        }
    }
}
