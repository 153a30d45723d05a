package org.jfabric.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Gives handles to private fields, such as the inside of an API class that no program sees. */
public final class Hidden {
  private Hidden() {}

  /** Returns a private field's handle. Held in a static final, it costs a plain load. */
  public static VarHandle field(Class<?> owner, String name, Class<?> type) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .findVarHandle(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
