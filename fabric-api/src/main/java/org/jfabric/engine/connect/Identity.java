package org.jfabric.engine.connect;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jfabric.api.Address;

/** What each side tells the other about itself once it has proved the secret. */
public record Identity(Address address) {
  byte[] encode() {
    return address.toString().getBytes(UTF_8);
  }

  static Identity decode(ByteBuffer body) {

    Address address = Address.parse(UTF_8.decode(body).toString());
    checkArgument(address.incarnation() != 0, "The address has no incarnation.");
    return new Identity(address);
  }

  long incarnation() {
    return address.incarnation();
  }
}
