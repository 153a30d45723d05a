package org.jfabric.format;

/**
 * What a remote key says. {@link KeyFormat} has its bytes.
 *
 * @param handle the slot in its low half, and the generation in its high half
 */
public record KeyFields(int rights, long domain, long handle, long secret, long size) {}
