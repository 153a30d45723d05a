package org.jfabric.natives;

import com.kenai.jffi.CallContext;
import com.kenai.jffi.CallingConvention;
import com.kenai.jffi.Invoker;
import com.kenai.jffi.Type;
import java.util.Arrays;

/**
 * Calls by address, with no garbage: for function pointers in structs, and for functions of six
 * integers, whose last one JNR-FFI 2.3.7 garbles.
 */
public final class PointerCalls {
  private static final Invoker INVOKER = Invoker.getInstance();
  private static final CallContext TWO = context(2);
  private static final CallContext THREE = context(3);
  private static final CallContext SIX = context(6);

  private PointerCalls() {}

  public static long call(long function, long a, long b) {
    return INVOKER.invokeN2(TWO, function, a, b);
  }

  public static long call(long function, long a, long b, long c) {
    return INVOKER.invokeN3(THREE, function, a, b, c);
  }

  public static long call(long function, long a, long b, long c, long d, long e, long f) {
    return INVOKER.invokeN6(SIX, function, a, b, c, d, e, f);
  }

  private static CallContext context(int arguments) {
    Type[] types = new Type[arguments];
    Arrays.fill(types, Type.SINT64);
    return CallContext.getCallContext(Type.SINT64, types, CallingConvention.DEFAULT, false);
  }
}
