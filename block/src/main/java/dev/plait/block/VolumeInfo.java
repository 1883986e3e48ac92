package dev.plait.block;

import org.jspecify.annotations.Nullable;

/**
 * A volume, as the catalogue has it.
 *
 * @param snapshot whether it is read-only and never changes
 * @param guarded whether NBD clients need a token too
 * @param origin the name that its source had, if it is a snapshot or a clone
 * @param gateway the NBD address of the gateway that has it, if any does
 */
public record VolumeInfo(
        String name,
        long sizeBytes,
        boolean replicated,
        boolean snapshot,
        boolean guarded,
        Share share,
        @Nullable String origin,
        @Nullable String gateway) {}
