package dev.plait.testkit.internal.check;

/** Compares two replicas that ought to be alike, and names them in its {@link Violation}. */
record Comparison(String verdict, String first, String second, String remedy) {
    /** An accessor may read the clock or chance, so its answers count only if they stay as they are. */
    private static final int REPEATS = 32;

    /** Makes the call on both. */
    void run(Call call, Replica a, Replica b) {
        String one = outcome(call, a);
        String other = outcome(call, b);
        if (one.equals(other)) {
            return;
        }
        for (int i = 0; i < REPEATS && !call.isLogged(); i++) {
            if (!outcome(call, a).equals(one) || !outcome(call, b).equals(other)) {
                return;
            }
        }
        throw ofOutcomes(one, other);
    }

    void requireSameState(Replica a, Replica b) {
        if (a.digest() != b.digest()) {
            throw ofStates(a, b);
        }
    }

    Violation ofOutcomes(String one, String other) {
        return violation("The last call", Texts.shortened(one), Texts.shortened(other));
    }

    Violation ofStates(Replica a, Replica b) {
        String one = Texts.shown(a.state());
        String other = Texts.shown(b.state());
        String hint = one.equals(other) ? ", which differs in what it shares or in a part not shown" : "";
        return violation("The state", "is " + one, "is " + other + hint);
    }

    static String outcome(Call call, Replica replica) {
        return Texts.outcome(replica.run(call), replica.state());
    }

    private Violation violation(String what, String one, String other) {
        return new Violation(
                verdict, what + "\n  " + first + " " + one + "\n  " + second + " " + other + "\n" + remedy);
    }
}
