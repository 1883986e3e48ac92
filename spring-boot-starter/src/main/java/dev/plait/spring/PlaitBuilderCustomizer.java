package dev.plait.spring;

import dev.plait.runtime.Plait;

/** A bean that gives the client what properties cannot, such as a codec or a clock. */
@FunctionalInterface
public interface PlaitBuilderCustomizer {
    void customize(Plait.Builder builder);
}
