package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.txn.Subject;
import dev.plait.runtime.internal.view.ObjectView;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Which object a proxy stands for. One from a {@link Ref} stands for that revision alone. Any other follows its name, and
 * if it came from {@code open} it makes the object on first use, but not again once it has seen that deleted.
 */
@RequiredArgsConstructor
final class Binding implements Subject {
    private final Engine engine;
    private final ObjectView view;
    private final boolean historical;

    /** The revision that it stands for, or 0. */
    private final long pin;

    private final boolean createsOnUse;
    private final @Nullable ObjectHandle parent;

    /** The last revision whose signature was found to fit. */
    private volatile long checked;

    private volatile boolean seenAlive;

    @Override
    public void check(long revision) {
        if (pin != 0 && revision != pin) {
            throw gone();
        } else if (pin == 0 && revision != 0 && revision != checked) {
            Lifeline.Known known = view.line().known();
            known = known.revision() == revision ? known : view.line().latest();
            if (known.revision() == revision) {
                accept(known.life());
            }
            checked = revision;
        }
    }

    /** An object that {@code open} makes is as good as always there. One made from a given state is not. */
    @Override
    public Object absent() {
        Attempt attempt = historical ? null : engine.transactions.current();
        if (pin != 0 || (attempt != null && attempt.changeOf(view) != null)) {
            throw gone();
        }
        Lifeline.Known now = view.line().latest();
        Life later = now.life();
        if (later == null && (seenAlive || !createsOnUse)) {
            throw gone();
        } else if ((later == null || !later.given()) && view.type().hasEmptyConstructor()) {
            return view.type().newState();
        } else if (later == null) {
            throw noEmptyConstructor();
        } else if (attempt != null) {
            throw attempt.changedMeanwhile(view.line());
        }
        throw new PlaitException("'" + view.name() + "' did not exist yet: it was created by address " + now.from()
                + ". Read it at that address or a later one.");
    }

    /** Whether that is an object that this stands for. One of another type is refused. */
    boolean accept(@Nullable Life life) {
        if (life == null || (pin != 0 && life.revision() != pin)) {
            return false;
        }
        if (life.revision() != checked) {
            requireCompatible(life);
            checked = life.revision();
        }
        if (!seenAlive) {
            seenAlive = true;
        }
        return true;
    }

    void requireCompatible(Life life) {
        view.type().requireCompatible(view.name(), life.signature());
    }

    /** What to guard a write outside a transaction with. */
    Lifeline.Known alive() {
        Lifeline.Known known = view.line().known();
        while (!accept(known.life())) {
            known = view.line().latest();
            if (!accept(known.life())) {
                requireCreatable();
                createIfAbsent(null);
            }
        }
        return known;
    }

    /** Makes sure that the transaction commits only if the object is there to take its write. */
    void prepareWrite(Attempt attempt) {
        Lifeline line = view.line();
        Op.Change own = attempt.changeOf(view);
        if (own != null) {
            Life life = own.life();
            if (life == null || (pin != 0 && life.revision() != pin)) {
                throw gone();
            }
            requireCompatible(life);
            return;
        }
        long seen = attempt.revisionSeen(view);
        if (seen != 0) {
            check(seen);
            attempt.guard(line, seen, attempt.snapshot());
            return;
        }
        Lifeline.Known known = line.known();
        if (!fits(known)) {
            known = line.latest();
        }
        if (!fits(known) && attempt.hasSnapshot()) {
            // If it went only after the snapshot, that is a conflict like any other.
            known = line.at(attempt.snapshot());
            known = new Lifeline.Known(known.life(), known.from(), attempt.snapshot(), null);
        }
        if (fits(known)) {
            requireCompatible(requireNonNull(known.life()));
            attempt.guard(line, known.revision(), known.through());
        } else {
            requireCreatable();
            createIfAbsent(null);
        }
    }

    private boolean fits(Lifeline.Known known) {
        return known.life() != null && (pin == 0 || known.revision() == pin);
    }

    /** Creates the object unless it exists, from {@code initial} or, given null, its empty constructor. */
    void createIfAbsent(@Nullable Object initial) {
        if (engine.transactions.current() == null && accept(view.line().latest().life())) {
            return;
        }
        Life life = engine.transactions.within(attempt -> {
            Life found = attempt.life(view.line());
            return found != null ? found : create(attempt, initial, Life.newRevision(engine.log.random()));
        });
        requireCompatible(life);
        if (engine.transactions.current() == null) {
            accept(life);
        }
    }

    /** Buffers the creation of an object whose name is free. */
    Life create(Attempt attempt, @Nullable Object initial, long revision) {
        if (initial == null && !view.type().hasEmptyConstructor()) {
            throw noEmptyConstructor();
        }
        Op.Creation creation = view.type().creation(initial, revision);
        if (parent != null) {
            parent.adopt(attempt);
        }
        attempt.create(view, creation);
        checked = revision;
        return creation.life();
    }

    private void requireCreatable() {
        if (!createsOnUse || seenAlive) {
            throw gone();
        }
    }

    NoSuchObjectException gone() {
        if (pin != 0) {
            return new NoSuchObjectException(
                    "The reference to '" + view.name() + "' is dead here: that child has been deleted or"
                            + " renewed, or did not exist yet. Read the reference from its parent again.");
        }
        return new NoSuchObjectException(
                "There is no object '" + view.name() + "': it has been deleted, or the transaction that"
                        + " created it has not committed. Create it again.");
    }

    private PlaitException noEmptyConstructor() {
        return new PlaitException("There is no object '" + view.name() + "', and "
                + view.type().rawClass().getName() + " has no empty constructor to make one with. Use create(name,"
                + " initial), or find.");
    }
}
