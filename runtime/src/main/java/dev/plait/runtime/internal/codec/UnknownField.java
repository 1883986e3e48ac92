package dev.plait.runtime.internal.codec;

/** A stored field that the class reading it lacks, and does not declare as dropped. */
public record UnknownField(Class<?> owner, String name) {
    @Override
    public String toString() {
        return owner.getSimpleName() + "." + name;
    }
}
