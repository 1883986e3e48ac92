package dev.plait.examples;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TransactionalMethod;

/** A balance in cents. Deposits read nothing, so they never conflict with each other. */
public class Account {
    private long balance;

    @Accessor
    public long balance() {
        return balance;
    }

    @Mutator
    public void deposit(long amount) {
        balance += amount;
    }

    @MutatorAccessor
    public boolean withdraw(long amount) {
        if (balance < amount) {
            return false;
        }
        balance -= amount;
        return true;
    }

    /** Moves the money atomically, or does nothing if there is too little. */
    @TransactionalMethod
    public boolean pay(Account payee, long amount) {
        if (!withdraw(amount)) {
            return false;
        }
        payee.deposit(amount);
        return true;
    }
}
