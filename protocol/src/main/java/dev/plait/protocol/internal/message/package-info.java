/** What clients and nodes say to each other. */
@NullMarked
package dev.plait.protocol.internal.message;

import org.jspecify.annotations.NullMarked;
