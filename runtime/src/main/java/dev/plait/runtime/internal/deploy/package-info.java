/** Applications' classes in the log, and the way from there into a server. */
@NullMarked
package dev.plait.runtime.internal.deploy;

import org.jspecify.annotations.NullMarked;
