package dev.plait.runtime;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * The application's classes that servers may run, for {@link View#remote} and to checkpoint objects that nobody reads.
 * They are kept in the log, so every node has them. A deployment has a class loader of its own, which sees its files, the
 * JDK, Plait and SLF4J. It takes at most 64 MiB, compressed. These calls are no part of any transaction.
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 */
public interface Deployments {
    /**
     * The current version under one name.
     *
     * @param version counts from 1
     * @param digest SHA-256 of the files as they are stored, in hexadecimal
     * @param classes the binary names of those that can have remote views
     */
    record Deployment(String name, long version, Instant time, String digest, long bytes, List<String> classes) {}

    /**
     * Deploys every annotated class in these jars, and replaces the version that has the name, atomically. The classes are
     * first checked as {@link Plait#open} would, which runs their static initializers here. Deploying the same again
     * changes nothing.
     */
    default Deployment deploy(String name, List<Path> jars) {
        return deploy(name, jars, List.of());
    }

    /** Like {@link #deploy(String, List)}, for only the classes with these binary names, which need no annotation. */
    Deployment deploy(String name, List<Path> jars, List<String> classes);

    /**
     * Like {@link #deploy(String, List)}, for classes of this program and all that their code refers to. With a generic
     * class, name your own classes that are its type arguments too.
     */
    Deployment deploy(String name, Class<?>... classes);

    /** In the order of their names. */
    List<Deployment> list();

    /** Returns whether there was such a deployment. Objects stay as they are. It works on a full disk. */
    boolean remove(String name);
}
