/** Remote views: the form of a call, and the end that answers it. */
@NullMarked
package dev.plait.runtime.internal.remote;

import org.jspecify.annotations.NullMarked;
