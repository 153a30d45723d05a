package org.jfabric.engine.connect;

import com.google.common.base.Suppliers;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jfabric.api.Address;
import org.jfabric.api.Capability;
import org.jfabric.api.Option;
import org.jfabric.engine.log.Log;
import org.jfabric.spi.Provider;

/** One of the providers over which a domain can link. Any thread may call it. */
public final class Carrier {
  /** What stands in place of a provider's name for a domain that has several. */
  public static final String AUTO = "auto";

  private final String name;
  private final Provider provider;
  private final List<Option<?>> options;
  private final boolean reachesOtherHosts;
  private final boolean usesSocket;
  private final Supplier<String> flaw;
  private final AtomicBoolean explained = new AtomicBoolean();

  /** {@code probe} returns why it is not usable, or nothing; it is asked when first needed. */
  public Carrier(String name, Provider provider, Supplier<String> probe) {
    this.name = name;
    this.provider = provider;
    options = List.copyOf(provider.options());
    reachesOtherHosts = provider.capabilities().contains(Capability.REMOTE_HOSTS);
    usesSocket = provider.usesSocket();
    flaw = Suppliers.memoize(probe::get);
  }

  public String name() {
    return name;
  }

  public Provider provider() {
    return provider;
  }

  public List<Option<?>> options() {
    return options;
  }

  public boolean reachesOtherHosts() {
    return reachesOtherHosts;
  }

  public boolean usesSocket() {
    return usesSocket;
  }

  /** May load a library, so it is not for under the lock. */
  public String flaw() {
    return flaw.get();
  }

  /** Logs, the first time, why a peer is reached another way. */
  void explainOnce(Level level, Address peer, String why) {
    if (!explained.getAndSet(true)) {
      Log.write(
          level,
          name + " does not reach " + peer + ", so the next provider is tried: " + why + ".");
    }
  }
}
