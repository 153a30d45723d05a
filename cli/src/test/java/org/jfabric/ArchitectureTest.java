package org.jfabric;

import static com.google.common.graph.Graphs.reachableNodes;
import static com.google.common.graph.Graphs.transpose;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.MutableGraph;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/org/jfabric/shaded/"))
          .importPackages("org.jfabric");
  private static final String[] PROVIDERS = {
    "org.jfabric.tcp",
    "org.jfabric.shm",
    "org.jfabric.ucx",
    "org.jfabric.verbs",
    "org.jfabric.natives"
  };
  private static final Pattern EXPORTED =
      Pattern.compile(
          "org\\.jfabric(\\.(api|spi|async|job|tcp|shm|ucx|verbs|conformance|conformance\\.fault))?");
  private static final int MOST_CLASSES_IN_A_PACKAGE = 20;
  private static final int MOST_CLASSES_IN_A_CYCLE = 3;

  /** The comment that only annotations part from a file's public type. */
  private static final Pattern OWN_JAVADOC =
      Pattern.compile("(?m)^/\\*\\*((?:[^*]++|\\*(?!/))*+)\\*/\\n(?:@.*\\n)*public ");

  private static final Pattern SENTENCE = Pattern.compile("^\\S+ .*\\S\\.( |$)");
  private static final Pattern THREAD_RULE = Pattern.compile("thread|Immutable|Not an API");

  @Test
  void packagesHaveNoCycle() {
    slices().matching("org.(**)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void providersSeeOnlyTheApiAndTheirInterface() {
    assertThat(PROVIDERS).allMatch(ALL::containPackage);
    for (String provider : PROVIDERS) {
      assertThat(
              ALL.getPackage(provider).getPackageDependenciesFromThisPackage().stream()
                  .map(used -> used.getName())
                  .filter(name -> name.matches("org\\.jfabric(?!\\.shaded).*")))
          .as(provider)
          .isSubsetOf("org.jfabric.api", "org.jfabric.spi", "org.jfabric.natives");
    }
  }

  @Test
  void onlyTheEntryPointSeesTheEngine() {
    classes()
        .that()
        .resideInAPackage("org.jfabric.engine..")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage("org.jfabric.engine..", "org.jfabric")
        .check(ALL);
  }

  /** Any other thread would hold the class loader of the plugin that happened to start it. */
  @Test
  void threadsComeFromOnePlace() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..cli", "..conformance..")
        .and()
        .doNotHaveFullyQualifiedName("org.jfabric.spi.Threads")
        .should()
        .callConstructorWhere(target(owner(assignableTo(Thread.class))))
        .check(ALL);
  }

  @Test
  void nothingNamesAProvider() {
    noClasses()
        .that()
        .resideOutsideOfPackages(PROVIDERS)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(PROVIDERS)
        .check(ALL);
  }

  /** Each jar has its own copy of Guava, so what the native providers share counts too. */
  @Test
  void noPublicSignatureHasGuava() {
    assertThat(
            Stream.concat(exported(), ALL.getPackage("org.jfabric.natives").getClasses().stream()))
        .isNotEmpty()
        .allSatisfy(
            type ->
                assertThat(
                        Stream.concat(
                                Stream.concat(
                                    type.getAllRawSuperclasses().stream(),
                                    type.getAllRawInterfaces().stream()),
                                type.getMembers().stream()
                                    .filter(
                                        member ->
                                            member.getModifiers().contains(JavaModifier.PUBLIC)
                                                || member
                                                    .getModifiers()
                                                    .contains(JavaModifier.PROTECTED))
                                    .flatMap(member -> member.getAllInvolvedRawTypes().stream()))
                            .map(JavaClass::getName))
                    .as(type.getName())
                    .noneMatch(
                        name ->
                            name.startsWith("com.google.common")
                                || name.startsWith("org.jfabric.shaded")
                                || name.startsWith("org.jfabric.engine")));
  }

  @Test
  void everyPublicTypeGivesItsThreadRules() throws IOException {
    Map<String, Path> sources = new HashMap<>();
    try (Stream<Path> files =
        Files.find(
            Path.of(".."),
            9,
            (file, attributes) ->
                file.toString().matches("\\.\\./[^/]+/src/main/java/.*\\.java"))) {
      files.forEach(
          file ->
              sources.put(
                  file.toString().replaceAll(".*/java/|\\.java$", "").replace('/', '.'), file));
    }
    for (JavaClass type : exported().filter(JavaClass::isTopLevelClass).toList()) {
      checkJavadoc(
          type.getName(),
          Files.readString(sources.get(type.getName())),
          type.isEnum() || type.isAssignableTo(Throwable.class) ? SENTENCE : THREAD_RULE);
    }
  }

  @Test
  void onlyTheTypesOwnJavadocCounts() {
    String head = "package a.b;\n/** A note on threads. */\nimport a.thread.C;\n";
    String type = "\npublic enum E {\n  /** Any thread may call it. */\n}";
    for (Pattern rule : List.of(SENTENCE, THREAD_RULE)) {
      checkJavadoc("E", head + "/**\n * Any thread may\n * call it.\n */\n@Marked" + type, rule);
      for (String javadoc : List.of("", "/** */", "/** {@link a.b} */", "/** No full stop */")) {
        assertThatThrownBy(() -> checkJavadoc("E", head + javadoc + type, rule), javadoc)
            .isInstanceOf(AssertionError.class);
      }
    }
  }

  private static void checkJavadoc(String name, String source, Pattern rule) {
    Matcher javadoc = OWN_JAVADOC.matcher(source);
    assertThat(javadoc.find()).as("%s has Javadoc", name).isTrue();
    assertThat(javadoc.group(1).replaceAll("\\s+(\\*\\s+)*", " ").strip())
        .as(name)
        .containsPattern(SENTENCE)
        .containsPattern(rule);
  }

  @Test
  void eachLayerOfTheEngineUsesOnlyThoseUnderIt() {
    List<String> rows =
        List.of(
            "endpoint",
            "peer",
            "session",
            "message rma",
            "link",
            "match",
            "op",
            "connect",
            "flow",
            "wire",
            "memory",
            "queue",
            "progress",
            "collect log offheap");
    Map<String, Integer> depths = new HashMap<>();
    for (String row : rows) {
      Stream.of(row.split(" ", -1))
          .forEach(name -> depths.put("org.jfabric.engine." + name, rows.indexOf(row)));
    }
    for (JavaPackage layer : ALL.getPackage("org.jfabric.engine").getSubpackages()) {
      assertThat(depths).containsKey(layer.getName());
      assertThat(
              layer.getPackageDependenciesFromThisPackage().stream()
                  .map(JavaPackage::getName)
                  .filter(depths::containsKey))
          .as(layer.getName())
          .allMatch(used -> depths.get(used) > depths.get(layer.getName()));
    }
  }

  @Test
  void noPackageOfTheEngineIsTooLarge() {
    Map<String, Long> sizes =
        engine()
            .filter(JavaClass::isTopLevelClass)
            .collect(groupingBy(JavaClass::getPackageName, counting()));
    assertThat(sizes).isNotEmpty();
    assertThat(Maps.filterValues(sizes, size -> size > MOST_CLASSES_IN_A_PACKAGE)).isEmpty();
  }

  /** A cycle is a strongly connected component: classes that all reach each other. */
  @Test
  void noCycleOfTheEngineIsTooLarge() {
    MutableGraph<String> uses = GraphBuilder.directed().allowsSelfLoops(true).build();
    engine()
        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
        .forEach(
            use -> uses.putEdge(outermost(use.getOriginClass()), outermost(use.getTargetClass())));
    assertThat(uses.edges()).isNotEmpty();
    assertThat(
            uses.nodes().stream()
                .map(
                    type ->
                        Sets.intersection(
                            reachableNodes(uses, type), reachableNodes(transpose(uses), type)))
                .filter(cycle -> cycle.size() > MOST_CLASSES_IN_A_CYCLE)
                .distinct())
        .isEmpty();
  }

  @Test
  void theEnginesInstanceFieldsArePrivate() {
    fields()
        .that()
        .areDeclaredInClassesThat()
        .resideInAPackage("org.jfabric.engine..")
        .and()
        .areDeclaredInClassesThat()
        .areNotAssignableTo(
            jdk.jfr.Event.class) // The recorder skips a superclass's private fields.
        .and()
        .areNotStatic()
        .and()
        .doNotHaveModifier(JavaModifier.SYNTHETIC)
        .should()
        .bePrivate()
        .check(ALL);
  }

  private static Stream<JavaClass> engine() {
    return ALL.getPackage("org.jfabric.engine").getClassesInPackageTree().stream()
        .filter(type -> !type.getSimpleName().equals("package-info"));
  }

  private static String outermost(JavaClass type) {
    return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
  }

  private static Stream<JavaClass> exported() {
    return ALL.stream()
        .filter(
            type ->
                EXPORTED.matcher(type.getPackageName()).matches()
                    && type.getModifiers().contains(JavaModifier.PUBLIC));
  }
}
