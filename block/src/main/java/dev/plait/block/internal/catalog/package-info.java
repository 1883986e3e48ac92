/** What the store knows of volumes, tokens and gateways. */
@NullMarked
package dev.plait.block.internal.catalog;

import org.jspecify.annotations.NullMarked;
