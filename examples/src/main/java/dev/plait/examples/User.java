package dev.plait.examples;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The example object of the vCorfu paper (Wei et al., NSDI 2017, figure 5), with one method of each kind. */
public class User {
    private final String name;
    private final String passwordHash;
    private @Nullable Instant lastLogin;
    private @Nullable Instant lastLogout;

    /** Arguments and state are kept in the log, so they hold a hash of the password and never the password. */
    public User(String name, String passwordHash) {
        this.name = name;
        this.passwordHash = passwordHash;
    }

    @Accessor
    public String getName() {
        return name;
    }

    @Accessor
    public Optional<Instant> lastLogin() {
        return Optional.ofNullable(lastLogin);
    }

    @Accessor
    public Optional<Instant> lastLogout() {
        return Optional.ofNullable(lastLogout);
    }

    @MutatorAccessor
    public boolean login(String hash) {
        if (!passwordHash.equals(hash)) {
            return false;
        }
        lastLogin = CallContext.now();
        return true;
    }

    @Mutator
    public void logout() {
        lastLogout = CallContext.now();
    }

    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            User ada = plait.create("user/ada", new User("Ada", "5f1d"));
            System.out.println("wrong password: " + ada.login("0000"));
            System.out.println("right password: " + ada.login("5f1d"));
            ada.logout();
            System.out.println(ada.getName() + " left at " + ada.lastLogout().orElseThrow());
        }
    }
}
