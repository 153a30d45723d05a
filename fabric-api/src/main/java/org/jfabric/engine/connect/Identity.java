package org.jfabric.engine.connect;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.nio.ByteBuffer;
import java.util.List;
import org.jfabric.api.Address;

/**
 * What each side tells the other about itself once it has proved the secret, as words.
 *
 * @param machine tells one running kernel from another
 * @param carriers the acceptor's providers; or the one that the dialer has chosen
 * @param onTrial whether the dialer wants a frame to cross before the link counts
 */
public record Identity(Address address, String machine, List<String> carriers, boolean onTrial) {
  byte[] encode() {
    return String.join(
            " ", address.toString(), machine, String.join(",", carriers), Boolean.toString(onTrial))
        .getBytes(UTF_8);
  }

  static Identity decode(ByteBuffer body) {
    List<String> words = Splitter.on(' ').splitToList(ControlChannel.text(body));
    checkArgument(words.size() == 4, "The identity makes no sense.");
    Address address = Address.parse(words.get(0));
    checkArgument(address.incarnation() != 0, "The address has no incarnation.");
    return new Identity(
        address,
        words.get(1),
        Splitter.on(',').splitToList(words.get(2)),
        Boolean.parseBoolean(words.get(3)));
  }

  Identity choosing(Carrier carrier, boolean trial) {
    return new Identity(address, machine, List.of(carrier.name()), trial);
  }

  long incarnation() {
    return address.incarnation();
  }
}
