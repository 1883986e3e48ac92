/** What a principal may do, and how often. */
@NullMarked
package dev.plait.server.internal.security;

import org.jspecify.annotations.NullMarked;
