/** A log unit's roles: the appender, and the replica that stores and serves entries. */
@NullMarked
package dev.plait.logunit.internal;

import org.jspecify.annotations.NullMarked;
