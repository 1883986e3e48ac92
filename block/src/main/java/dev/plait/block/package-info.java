/** Block volumes: their catalogue, the gateway that serves them, and a client. */
@NullMarked
package dev.plait.block;

import org.jspecify.annotations.NullMarked;
