package io.zipper;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Dependencies point one way, towards {@code table}. */
class ArchitectureTest {
  private static final JavaClasses SOURCE = new ClassFileImporter().importPath("target/classes");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.zipper.(*)..").should().beFreeOfCycles().check(SOURCE);
  }

  @Test
  void theRuleKnowsNothingOfHttpSpringOrAnyOneEngine() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.zipper.history..", "io.zipper.stage", "io.zipper.table", "io.zipper.sql")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.springframework..",
            "jakarta..",
            "org.duckdb..",
            "io.zipper.local",
            "io.zipper.web")
        .check(SOURCE);
  }

  @Test
  void onlyTheWiringChoosesAWarehouse() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.zipper", "io.zipper.warehouse.*")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.zipper.warehouse.*")
        .check(SOURCE);
  }

  @Test
  void everyPackageIsNullMarked() {
    assertThat(SOURCE).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
  }
}
