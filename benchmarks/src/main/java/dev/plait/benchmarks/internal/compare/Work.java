package dev.plait.benchmarks.internal.compare;

import java.util.Locale;
import lombok.RequiredArgsConstructor;

/** YCSB's core workloads, transfers between two accounts, and updates alone. */
@RequiredArgsConstructor
public enum Work {
    A(0.5),
    B(0.05),
    C(0),
    D(0.05),
    E(0.05),
    F(0.5),
    TRANSFER(1),
    WRITE(1),
    /** These two use Plait's named updates, where the others read and then write. */
    F_NAMED(0.5),
    TRANSFER_NAMED(1);

    final double writes;

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^[a-f]\\b", name().substring(0, 1));
    }

    boolean isNamed() {
        return this == F_NAMED || this == TRANSFER_NAMED;
    }
}
