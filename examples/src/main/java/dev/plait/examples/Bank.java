package dev.plait.examples;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.util.UUID;

/** A bank whose accounts are shared objects, with a directory of their owners and a record of every transfer. */
public final class Bank {
    private final Plait plait;
    private final SharedMap<String, String> owners;
    private final SharedMap<UUID, Transfer> transfers;

    /** What was moved. */
    public record Transfer(String from, String to, long amount) {}

    /** A transfer was refused, and changed nothing. */
    public static final class RefusedException extends Exception {
        RefusedException(String message) {
            super(message);
        }
    }

    public Bank(Plait plait) {
        this.plait = plait;
        this.owners = SharedMap.open(plait, "bank/owners", String.class, String.class);
        this.transfers = SharedMap.open(plait, "bank/transfers", UUID.class, Transfer.class);
    }

    /** Opens an account with its first deposit, unless the number is taken. */
    public boolean openAccount(String number, String owner, long deposit) {
        return plait.transact(() -> {
            if (owners.putIfAbsent(number, owner) != null) {
                return false;
            }
            plait.open(nameOf(number), Account.class).deposit(deposit);
            return true;
        });
    }

    /** Makes the transfer once, however often it is asked for under this id. */
    public void transfer(UUID id, Transfer transfer) throws RefusedException {
        if (transfer.amount() <= 0) {
            throw new RefusedException("The amount must be positive.");
        }
        plait.transact(() -> {
            if (transfers.putIfAbsent(id, transfer) == null
                    && !account(transfer.from(), View.local())
                            .pay(account(transfer.to(), View.local()), transfer.amount())) {
                throw new RefusedException("Account " + transfer.from() + " has too little.");
            }
        });
    }

    public long balance(String number, View view) throws RefusedException {
        return account(number, view).balance();
    }

    /** All the money in the bank at one moment. It holds up no transfer. */
    public long audit() {
        return plait.snapshot(() -> owners.keySet().stream()
                .mapToLong(number -> plait.open(nameOf(number), Account.class).balance())
                .sum());
    }

    private Account account(String number, View view) throws RefusedException {
        return plait.find(nameOf(number), Account.class, view)
                .orElseThrow(() -> new RefusedException("There is no account " + number + "."));
    }

    private static String nameOf(String number) {
        return "bank/account/" + number;
    }

    public static void main(String[] args) throws RefusedException {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            Bank bank = new Bank(plait);
            bank.openAccount("1", "Alice", 100);
            bank.openAccount("2", "Bob", 50);
            long before = plait.address();
            bank.transfer(UUID.randomUUID(), new Transfer("1", "2", 30));
            System.out.println("Alice had " + bank.balance("1", View.at(before)) + ", and has "
                    + bank.balance("1", View.local()) + ". The bank holds " + bank.audit() + ".");
        }
    }
}
