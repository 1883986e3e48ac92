/** Stores and clusters for an application's tests, and a checker for its shared classes. */
@NullMarked
package dev.plait.testkit;

import org.jspecify.annotations.NullMarked;
