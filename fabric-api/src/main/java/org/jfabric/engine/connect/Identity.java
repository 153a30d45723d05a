package org.jfabric.engine.connect;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jfabric.api.Address;
import org.jfabric.engine.flow.Grant;

/** What each side tells the other about itself once it has proved the secret. */
public record Identity(Address address, Grant grant) {
  byte[] encode() {
    byte[] text = address.toString().getBytes(UTF_8);
    return ByteBuffer.allocate(3 * Integer.BYTES + text.length)
        .putInt(grant.envelopes())
        .putInt(grant.eagerBytes())
        .putInt(grant.requests())
        .put(text)
        .array();
  }

  static Identity decode(ByteBuffer body) {
    Grant grant = new Grant(body.getInt(), body.getInt(), body.getInt());
    Address address = Address.parse(UTF_8.decode(body).toString());
    checkArgument(address.incarnation() != 0, "The address has no incarnation.");
    return new Identity(address, grant);
  }

  long incarnation() {
    return address.incarnation();
  }
}
