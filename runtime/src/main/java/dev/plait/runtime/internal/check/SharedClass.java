package dev.plait.runtime.internal.check;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A class that passed the checks.
 *
 * @param fork the class's own cheap copy, which is not among {@code methods}
 */
public record SharedClass(Class<?> rawClass, @Nullable Method fork, List<SharedMethod> methods) {}
