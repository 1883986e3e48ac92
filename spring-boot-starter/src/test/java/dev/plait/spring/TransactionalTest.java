package dev.plait.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_COMMITTED;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_ROLLED_BACK;

import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedList;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.Advised;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionTimedOutException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionalTest {
    private static ConfigurableApplicationContext context;
    private static Plait plait;
    private static Work work;

    private final SharedCounter counter = SharedCounter.open(plait, "counter" + UUID.randomUUID());
    private final SharedList<String> notes = SharedList.open(plait, "notes" + UUID.randomUUID(), String.class);
    private final AtomicInteger runs = new AtomicInteger();

    @BeforeAll
    static void start() {
        context = Applications.start(List.of(Work.class), "plait.url=mem:", Applications.NO_DATABASE);
        plait = context.getBean(Plait.class);
        work = context.getBean(Work.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @AfterEach
    void nothingIsLeftOnTheThread() {
        assertThat(TransactionSynchronizationManager.getResourceMap()).isEmpty();
        assertThatThrownBy(() -> work.mandatory(() -> {})).hasMessageContaining("No existing transaction");
    }

    /** Adds 1, and on the first run has another thread add 100 in between. Returns whether this is the first. */
    private boolean incrementAgainstARival() {
        long value = counter.get();
        boolean first = runs.incrementAndGet() == 1;
        if (first) {
            CompletableFuture.runAsync(() -> counter.add(100)).join();
        }
        counter.set(value + 1);
        return first;
    }

    static void onCompletion(IntConsumer listener) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCompletion(int status) {
                listener.accept(status);
            }
        });
    }

    private Work.Body failing(String note, Exception failure) {
        return () -> {
            notes.add(note);
            throw failure;
        };
    }

    @Test
    void conflictRunsTheOutermostMethodAgain() throws Exception {
        List<Integer> outcomes = new ArrayList<>();
        work.required(() -> {
            notes.add("once");
            onCompletion(outcomes::add);
            work.required(this::incrementAgainstARival);
        });
        assertThat(counter.get()).isEqualTo(101);
        assertThat(notes).containsExactly("once");
        assertThat(outcomes).containsExactly(STATUS_ROLLED_BACK, STATUS_COMMITTED);
    }

    @Test
    void slowMethodGetsItsTurnOnAHotObject() throws Exception {
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> rival = CompletableFuture.runAsync(() -> {
            while (!done.get()) {
                counter.add(1);
            }
        });
        try {
            work.required(() -> {
                counter.get();
                Thread.sleep(20);
                notes.add("through");
            });
        } finally {
            done.set(true);
            rival.join();
        }
        assertThat(notes).containsExactly("through");
    }

    @Test
    void innerAdviceIsPartOfEveryRun() throws Exception {
        MethodInterceptor audit = call -> {
            notes.add("audited");
            return call.proceed();
        };
        ((Advised) work).addAdvice(audit);
        try {
            work.required(this::incrementAgainstARival);
        } finally {
            ((Advised) work).removeAdvice(audit);
        }
        assertThat(runs).hasValue(2);
        assertThat(notes).containsExactly("audited");
    }

    @Test
    void exceptionOfARefusedRunIsForgotten() throws Exception {
        work.required(() -> {
            if (incrementAgainstARival()) {
                throw new IOException("which commits, by Spring's default rule");
            }
        });
        assertThat(counter.get()).isEqualTo(101);
    }

    @Test
    void templateRetriesAndADirectCommitDoesNot() {
        context.getBean(TransactionTemplate.class).executeWithoutResult(status -> incrementAgainstARival());
        assertThat(counter.get()).isEqualTo(101);

        runs.set(0);
        PlaitTransactionManager manager = context.getBean(PlaitTransactionManager.class);
        TransactionStatus status = manager.getTransaction(null);
        incrementAgainstARival();
        assertThatThrownBy(() -> manager.commit(status)).isInstanceOf(ConflictException.class);
        assertThat(counter.get()).isEqualTo(201);
    }

    @Test
    void rollbackRulesAreSprings() {
        IOException checked = new IOException();
        RuntimeException unchecked = new IllegalStateException();
        assertThatThrownBy(() -> work.required(failing("unchecked", unchecked))).isSameAs(unchecked);
        assertThatThrownBy(() -> work.required(failing("checked", checked))).isSameAs(checked);
        assertThatThrownBy(() -> work.withRules(failing("rollbackFor", checked)))
                .isSameAs(checked);
        assertThatThrownBy(() -> work.withRules(failing("noRollbackFor", unchecked)))
                .isSameAs(unchecked);
        CompletableFuture<?> failed = work.returning(() -> {
            notes.add("future");
            return CompletableFuture.failedFuture(unchecked);
        });
        assertThat(failed).isCompletedExceptionally();
        assertThatThrownBy(() -> work.late(() -> notes.add("late"))).isInstanceOf(TransactionTimedOutException.class);
        assertThat(notes).containsExactly("checked", "noRollbackFor");
    }

    @Test
    void readOnlyIsOneSnapshotThatCannotWrite() throws Exception {
        work.readOnly(() -> {
            CompletableFuture.runAsync(() -> counter.add(1)).join();
            assertThat(counter.get()).isZero();
        });
        assertThatThrownBy(() -> work.readOnly(() -> work.required(counter::increment)))
                .hasMessageContaining("only reads");
        work.readOnly(() -> work.requiresNew(counter::increment));
        assertThat(counter.get()).isEqualTo(2);
    }

    @Test
    void failedParticipantDoomsTheTransactionEvenJustBeforeItsCommit() {
        Runnable swallow = () -> assertThatThrownBy(() -> work.required(failing("inner", new IllegalStateException())))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> work.required(swallow::run)).isInstanceOf(UnexpectedRollbackException.class);
        assertThatThrownBy(() -> work.required(() ->
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void beforeCommit(boolean readOnly) {
                                swallow.run();
                            }
                        })))
                .isInstanceOf(UnexpectedRollbackException.class);
        assertThat(notes).isEmpty();
    }

    @Test
    void nestedIsASavepoint() throws Exception {
        work.required(() -> {
            notes.add("before");
            assertThatThrownBy(() -> work.nested(() -> work.required(failing("undone", new IllegalStateException()))))
                    .isInstanceOf(IllegalStateException.class);
            work.nested(() -> {
                notes.add("kept");
                incrementAgainstARival();
            });
        });
        assertThat(runs).hasValue(2);
        assertThat(notes).containsExactly("before", "kept");
    }

    @Test
    void suspendingLeavesTheOuterTransactionAside() {
        assertThatThrownBy(() -> work.required(() -> {
                    notes.add("outer");
                    work.requiresNew(this::incrementAgainstARival);
                    work.notSupported(() -> notes.add("outside"));
                    failing("outer again", new IllegalStateException("outer")).run();
                }))
                .hasMessage("outer");
        assertThat(counter.get()).isEqualTo(101);
        assertThat(notes).containsExactly("outside");
    }

    @Test
    void workAfterTheCommitHasTransactionsOfItsOwnAndNeverRepeatsTheCommit() {
        assertThatThrownBy(() -> work.required(() -> {
                    counter.add(counter.get() + 1);
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCommit() {
                            assertThatThrownBy(() -> work.required(failing("undone", new IllegalStateException())))
                                    .isInstanceOf(IllegalStateException.class);
                            throw new TrimmedException("as if it had read the past", Long.MAX_VALUE);
                        }
                    });
                }))
                .isInstanceOf(TrimmedException.class);
        assertThat(counter.get()).isEqualTo(1);
        assertThat(notes).isEmpty();
    }

    @Test
    void plaitsOwnTransactionsGoInsideSpringsAndNotAround() throws Exception {
        work.required(() -> plait.transact(() -> work.required(this::incrementAgainstARival)));
        assertThat(counter.get()).isEqualTo(101);
        assertThatThrownBy(() -> plait.transact(() -> work.required(counter::increment)))
                .isInstanceOf(IllegalTransactionStateException.class)
                .hasMessageContaining("Start the outermost one with @Transactional");
    }
}
