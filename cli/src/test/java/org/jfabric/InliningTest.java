package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.ClassNode;

/** The methods that keep the protocols out of the compiled code of every poll. */
class InliningTest {
  /** HotSpot's default for {@code FreqInlineSize}. */
  private static final int MOST_INLINED_BYTES = 325;

  @ParameterizedTest
  @CsvSource({"SendScheduler, pump", "FrameDispatcher, onOther"})
  void isTooLongToBeInlined(String owner, String name) throws IOException {
    ClassNode type = new ClassNode();
    new ClassReader("org.jfabric.engine.session." + owner).accept(type, 0);
    CodeSizeEvaluator size = new CodeSizeEvaluator(null);
    type.methods.stream()
        .filter(method -> method.name.equals(name))
        .forEach(method -> method.accept(size));
    assertThat(size.getMinSize()).isGreaterThan(MOST_INLINED_BYTES);
  }
}
