/** Leases, and the queue of claims behind every lock, semaphore and election. */
@NullMarked
package dev.plait.objects.internal.lease;

import org.jspecify.annotations.NullMarked;
