package dev.plait.integration.objects;

import dev.plait.runtime.Plait;
import org.junit.jupiter.api.AfterEach;

/** Gives each test a store of its own. */
abstract class WithStore {
    final Fixtures.MovableClock clock = new Fixtures.MovableClock();
    final Plait plait = Plait.builder("mem:").clock(clock).connect();

    @AfterEach
    void closeStore() {
        plait.close();
    }
}
