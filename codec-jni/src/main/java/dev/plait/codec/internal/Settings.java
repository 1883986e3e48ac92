package dev.plait.codec.internal;

/** With {@code portable}, AVX2 is left unused. */
public record Settings(boolean best, boolean portable, int threads) {}
