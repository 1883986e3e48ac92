package dev.plait.runtime.internal.object;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What an object remembers of the class that created it, to tell a later version of that class from an unrelated one.
 * Nothing is ever loaded by these names.
 *
 * @param storedName the class's simple name, or its {@code StoredAs}
 * @param mutators for each logged method, its name and aliases
 * @param keyTypes the descriptors of its conflict keys
 */
public record Signature(String typeName, String storedName, List<List<String>> mutators, List<String> keyTypes) {
    public static boolean isBuiltIn(String typeName) {
        return typeName.startsWith("dev.plait.objects.");
    }

    boolean isBuiltIn() {
        return isBuiltIn(typeName);
    }

    /** The name by which users know the type. */
    public String shownName() {
        return isBuiltIn() ? storedName : typeName;
    }

    /** A class keeps either its name or most of its mutators from one version to the next. */
    boolean isRelatedTo(Signature other) {
        if (typeName.equals(other.typeName)) {
            return true;
        }
        if (isBuiltIn() && other.isBuiltIn()) {
            return storedName.equals(other.storedName);
        }
        Set<String> names = new HashSet<>();
        other.mutators.forEach(names::addAll);
        int shared = 0;
        for (List<String> mutator : mutators) {
            shared += Collections.disjoint(mutator, names) ? 0 : 1;
        }
        int fewest = Math.min(mutators.size(), other.mutators.size());
        return storedName.equals(other.storedName) ? shared > 0 || fewest == 0 : 2 * shared > fewest;
    }
}
