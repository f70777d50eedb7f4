package io.zipper.console;

import static io.zipper.support.Rows.D1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.zipper.support.Processes;
import io.zipper.support.Servers;
import io.zipper.support.TestTable;
import io.zipper.support.Zipper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/**
 * The console and Swagger UI, on the demo, in headless Chromium. Screenshots go to
 * target/screenshots.
 */
class ConsoleTest {
  private static final String MARKUP = "<img src=x onerror=document.title=1>";

  private static Zipper zipper;
  private static ChromeDriver browser;

  @BeforeAll
  static void start() {
    Path driver =
        Processes.onPath("chromedriver")
            .orElseThrow(() ->
                Processes.unavailable(
                    "Tests of the console need chromedriver and Chromium on the PATH."));
    zipper = Zipper.withShop(List.of("--spring.profiles.active=demo"));
    ChromeOptions options =
        new ChromeOptions()
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1320,1000",
                "--lang=en");
    Processes.onPath("chromium").ifPresent(binary -> options.setBinary(binary.toFile()));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(driver.toFile()).build(),
            options);
    browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(20));
  }

  @AfterAll
  static void stop() {
    Optional.ofNullable(browser).ifPresent(ChromeDriver::quit);
    Optional.ofNullable(zipper).ifPresent(Zipper::close);
  }

  private static void open(String path) {
    browser.get(zipper.api().base() + path);
  }

  private static WebElement find(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  private static void awaitText(String selector, String text) {
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> assertThat(find(selector).getText()).contains(text));
  }

  private static void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
        browser.getScreenshotAs(OutputType.BYTES));
  }

  @Test
  void theKeyboardLeadsFromTheTablesToOneKeysHistory() throws IOException {
    open("/");
    awaitText("tbody", "Up to date");
    screenshot("tables");
    browser.findElement(By.linkText("stores")).sendKeys(Keys.ENTER);
    awaitText("h1", "stores");
    assertThat(
            Stream.of("full", "incremental", "missing", "failed")
                .map(state -> browser.findElements(By.cssSelector(".days ." + state)).size()))
        .containsExactly(6, 34, 1, 1);
    screenshot("table");
    find(".chart a:last-child").sendKeys(Keys.ENTER);
    assertThat(find("td.changed del").getText()).isNotEqualTo(find("td.changed ins").getText());
    screenshot("diff");
    find(".data td a").sendKeys(Keys.ENTER);
    awaitText(".spans li:last-child", "now");
    screenshot("history");
  }

  @Test
  void aSnapshotIsFilteredPagedAndDownloaded() throws IOException {
    open("/console/accounts/snapshot");
    find("select[name=column]").sendKeys("tier");
    find("input[name=value]").sendKeys("gold", Keys.ENTER);
    awaitText(".badge", "tier:gold");
    String firstKey = find(".data td a").getText();
    screenshot("snapshot");
    find("a[rel=next]").click();
    awaitText(".pager", "First page");
    assertThat(find(".data").getText()).contains("gold").doesNotContain("silver");
    assertThat(zipper.api().get(find(".downloads a").getDomAttribute("href")).ok().text())
        .contains("\n" + firstKey + ",gold")
        .doesNotContain("silver");
  }

  @Test
  void anUploadIsPreviewedBeforeItIsConfirmedAndItsMarkupStaysText(@TempDir Path folder)
      throws IOException {
    TestTable table = zipper.api().table();
    open("/console/" + table.name() + "/load?date=" + D1);
    find("input[type=file]")
        .sendKeys(Files.writeString(folder.resolve("bad.csv"), "id,v\n1,a\n1,b\n").toString());
    find("#load button").click();
    awaitText("#refusal", "Send one row for each key");
    find("input[type=file]")
        .sendKeys(
            Files.writeString(
                    folder.resolve("good.csv"),
                    "id," + MARKUP + "\n" + MARKUP + "," + MARKUP + "\n")
                .toString());
    find("#load button").click();
    awaitText("#sample", MARKUP);
    screenshot("load");
    assertThat(table.rows("versions")).isEmpty();
    find("#confirm").click();
    await().until(() -> table.get("loads/" + D1).status() == 200);
    open("/console/" + table.name() + "/snapshot");
    find(".data td a").click();
    awaitText(".news", MARKUP + " " + MARKUP);
    assertThat(browser.executeScript("return document.querySelectorAll('main img').length"))
        .isEqualTo(0L);
  }

  @Test
  void aRunShowsItsProgressAndCanBeCancelled() throws IOException {
    Servers.mySql();
    TestTable table =
        zipper.api().table("'source': {'connection': 'shop', 'query': 'SELECT sleep(60) AS id'}");
    zipper
        .api()
        .call("POST", table.path() + "/loads/full?date=" + D1, "Prefer", "respond-async")
        .is(202);
    open("/console");
    awaitText("#runs tbody", "Reading");
    screenshot("runs");
    await()
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(() -> find("[data-cancel]").click());
    awaitText("#runs tbody", "Cancelled");
  }

  @Test
  void everyPageSpeaksTheBrowsersLanguageEvenWhenEmpty() {
    String empty = "/console/" + zipper.api().table().name();
    for (String table : List.of(empty, "/console/products")) {
      for (String page :
          List.of(
              "/",
              "/console",
              table,
              table + "/snapshot",
              table + "/diff",
              table + "/history",
              table + "/load")) {
        assertThat(zipper.api().call("GET", page, "Accept-Language", "zh-CN").ok().text())
            .contains("运行记录")
            .doesNotContain("??");
        assertThat(zipper.api().call("GET", page, "Accept-Language", "fr").ok().text())
            .contains("Runs")
            .doesNotContain("??");
      }
    }
    assertThat(zipper.api().get("/console/nope").is(404).text()).contains("<html", "no-such-table");
  }

  @Test
  void swaggerUiCanDefineATableAndUploadAFile(@TempDir Path folder) throws IOException {
    String table = zipper.api().table().name();
    open("/swagger-ui.html");
    awaitText(".info", "To try it");
    find("#operations-Loads-full .opblock-summary-control").click();
    find("#operations-Loads-full input[placeholder=table]")
        .sendKeys(Keys.chord(Keys.CONTROL, "a"), table);
    find("#operations-Loads-full .body-param-content-type select").sendKeys("multipart");
    find("#operations-Loads-full input[type=file]")
        .sendKeys(Files.writeString(folder.resolve("rows.csv"), "id,v\n1,a\n").toString());
    await()
        .atMost(Duration.ofSeconds(20))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> {
          find("#operations-Loads-full button.execute").click();
          return new TestTable(zipper.api(), table).get("loads/" + D1).status() == 200;
        });
    awaitText("#operations-Loads-full .live-responses-table", "succeeded");
    screenshot("swagger");
  }
}
