package io.zipper.source.log.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.zipper.source.log.LogGap;
import io.zipper.support.Servers;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Java's tables and the server's are made apart. A character for which the server has no Unicode is
 * left out.
 */
class CharsetsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "latin1", "latin2", "latin5", "latin7", "cp1250", "cp1251", "koi8r", "gbk", "gb2312",
        "big5", "cp932", "euckr"
      })
  void everyCharacterOfOneOrTwoBytesIsReadAsTheServerReadsIt(String charset) {
    String digits =
        IntStream.range(0, 256)
            .mapToObj(Integer::toString)
            .collect(joining(" AS n UNION ALL SELECT ", "(SELECT ", ")"));
    List<String> characters =
        Servers.mySql()
            .lines(
                """
                SELECT hex(code), hex(CONVERT(CONVERT(code USING %s) USING utf8mb4)) AS text
                FROM (SELECT char(a.n * 256 + b.n) AS code FROM %s a, %2$s b WHERE a.n = 0 OR a.n > 127) codes
                WHERE char_length(CONVERT(code USING %1$s)) = 1 HAVING text NOT IN ('3F', 'EFBFBD')\
                """
                    .formatted(charset, digits));
    CellText reader = Charsets.toUtf8(charset);
    HexFormat hex = HexFormat.of().withUpperCase();
    List<String> misread = new ArrayList<>();
    for (String character : characters) {
      byte[] code = hex.parseHex(character.split(" ", 2)[0]);
      try {
        String read = hex.formatHex(code) + " " + hex.formatHex(reader.of(code, 0, code.length));
        misread.addAll(read.equals(character) ? List.of() : List.of(character + " as " + read));
      } catch (LogGap gap) {
        misread.add(character + " as a gap");
      }
    }
    assertThat(characters).hasSizeGreaterThan(200);
    assertThat(misread).isEmpty();
  }
}
