package dev.plait.server.internal.backup;

/** How far a long task has come. {@code done} and {@code total} are in the task's own unit, and the total may grow. */
public record Progress(String task, long done, long total, long bytes) {}
