package dev.plait.runtime;

/**
 * Names one child of a shared object, and can be stored in the state of any object. It names no version: whoever follows
 * it sees the child as of their own snapshot. It dies when the child is deleted or {@linkplain Children#renew renewed}.
 *
 * @param name the child's name among its siblings
 * @param revision tells this child from any that had, or will have, its name
 */
public record Ref(String name, long revision) {}
