package org.jfabric;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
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
                  .filter(name -> name.startsWith("org.jfabric")))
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

  @Test
  void noPublicSignatureHasGuava() {
    assertThat(exported())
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
      String source = Files.readString(sources.get(type.getName()));
      assertThat(source.substring(0, source.indexOf("\npublic ")))
          .as(type.getName())
          .contains("/**")
          .containsPattern(
              type.isEnum() || type.isAssignableTo(Throwable.class)
                  ? "\\."
                  : "thread|Immutable|Not an API");
    }
  }

  private static Stream<JavaClass> exported() {
    return ALL.stream()
        .filter(
            type ->
                EXPORTED.matcher(type.getPackageName()).matches()
                    && type.getModifiers().contains(JavaModifier.PUBLIC));
  }
}
