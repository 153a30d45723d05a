package org.jfabric.conformance.rules;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Venue;

/** Every rule, in the contract's order: the provider alone first, and the long runs last. */
public final class Catalog {
  private static final List<Class<?>> GROUPS =
      List.of(
          LinkRules.class,
          BulkRules.class,
          LeaseRules.class,
          MessageRules.class,
          UnknownLengthRules.class,
          ArrayRules.class,
          QueueRules.class,
          FlowRules.class,
          ConnectionRules.class,
          CloseRules.class,
          RegionRules.class,
          FileRules.class,
          LifetimeRules.class,
          KeyRules.class,
          RmaRules.class,
          AtomicRules.class,
          PostRules.class,
          AbortRules.class,
          OneSidedAbortRules.class,
          StalledAbortRules.class,
          FutureAbortRules.class,
          RandomAbortRules.class,
          CostRules.class,
          CounterRules.class,
          EventRules.class,
          LimitRules.class,
          HostRules.class,
          FaultRules.class,
          PingPongRules.class,
          FailureRules.class,
          EnduranceRules.class);

  private static final Map<String, Method> RULES =
      GROUPS.stream()
          .flatMap(Catalog::rulesOf)
          .collect(ImmutableMap.toImmutableMap(Catalog::id, method -> method));

  private Catalog() {}

  public static List<String> ids() {
    return List.copyOf(RULES.keySet());
  }

  public static String title(String id) {
    return method(id).getName().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
  }

  public static Venue venue(String id) {
    return method(id).getAnnotation(Rule.class).venue();
  }

  public static boolean waits(String id) {
    return method(id).getAnnotation(Rule.class).waits();
  }

  public static Script script(String id) throws ReflectiveOperationException {
    return (Script) method(id).invoke(null);
  }

  private static Method method(String id) {
    Method method = RULES.get(id);
    checkArgument(
        method != null, "There is no rule %s. Give an id from the contract, such as MSG-1.", id);
    return method;
  }

  private static Stream<Method> rulesOf(Class<?> group) {
    return Arrays.stream(group.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Rule.class))
        .sorted(
            Comparator.comparingInt(method -> Integer.parseInt(id(method).replaceAll("\\D", ""))));
  }

  private static String id(Method method) {
    return method.getAnnotation(Rule.class).value();
  }
}
