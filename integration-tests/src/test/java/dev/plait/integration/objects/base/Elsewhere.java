package dev.plait.integration.objects.base;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;

/** A superclass in another package than its subclass. */
public class Elsewhere {
    private int total;

    public static void callProtected(Elsewhere object, int amount) {
        object.add(amount);
    }

    @Mutator
    protected void add(int amount) {
        total += amount;
    }

    @Accessor
    public int total() {
        return total;
    }
}
