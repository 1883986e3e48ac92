/** What finds entries in the journal. All of it can be rebuilt from there. */
@NullMarked
package dev.plait.logunit.internal.index;

import org.jspecify.annotations.NullMarked;
