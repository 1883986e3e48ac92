package dev.plait.runtime;

import java.util.List;

/**
 * What the store knows of an object without its class.
 *
 * @param type the full name of the class that created it
 * @param storedAs that class's simple name, or its {@link StoredAs}
 * @param keyTypes descriptions of the types of its conflict keys
 */
public record ObjectInfo(String name, String type, String storedAs, List<String> keyTypes) {}
