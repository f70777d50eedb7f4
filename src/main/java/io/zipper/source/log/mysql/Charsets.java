package io.zipper.source.log.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zipper.source.log.LogGap;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The binlog has text in its column's own character set. */
final class Charsets {
  private static final Set<String> WITHIN_UTF8 = Set.of("utf8mb4", "utf8mb3", "utf8", "ascii");
  private static final Map<String, String> JAVA_NAMES =
      Map.ofEntries(
          Map.entry("gbk", "x-mswin-936"),
          Map.entry("gb2312", "GB2312"),
          Map.entry("gb18030", "GB18030"),
          Map.entry("big5", "x-Big5-Solaris"),
          Map.entry("cp932", "windows-31j"),
          Map.entry("euckr", "x-windows-949"),
          Map.entry("latin2", "ISO-8859-2"),
          Map.entry("latin5", "ISO-8859-9"),
          Map.entry("latin7", "ISO-8859-13"),
          Map.entry("cp1250", "windows-1250"),
          Map.entry("cp1251", "windows-1251"),
          Map.entry("koi8r", "KOI8-R"),
          Map.entry("ucs2", "UTF-16BE"),
          Map.entry("utf16", "UTF-16BE"),
          Map.entry("utf16le", "UTF-16LE"),
          Map.entry("utf32", "UTF-32BE"));

  /**
   * Windows-1252, whose five gaps stand for themselves. UTF-8 that was stored as latin1 is full of
   * them.
   */
  private static final int[] LATIN1 =
      IntStream.range(0, 256)
          .map(code ->
              Set.of(0x81, 0x8D, 0x8F, 0x90, 0x9D).contains(code)
                  ? code
                  : new String(new byte[] {(byte) code}, Charset.forName("windows-1252")).charAt(0))
          .toArray();

  private Charsets() {}

  static boolean knows(String charset) {
    return WITHIN_UTF8.contains(charset)
        || charset.equals("latin1")
        || JAVA_NAMES.containsKey(charset);
  }

  static CellText toUtf8(String charset) {
    if (WITHIN_UTF8.contains(charset)) {
      return CellText.AS_IS;
    }
    if (charset.equals("latin1")) {
      return (bytes, start, length) -> {
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
          text[i] = (char) LATIN1[bytes[start + i] & 0xFF];
        }
        return new String(text).getBytes(UTF_8);
      };
    }
    CharsetDecoder decoder = Charset.forName(JAVA_NAMES.get(charset)).newDecoder();
    return (bytes, start, length) -> {
      try {
        return decoder.decode(ByteBuffer.wrap(bytes, start, length)).toString().getBytes(UTF_8);
      } catch (CharacterCodingException _) {
        throw new LogGap("a text is not valid " + charset);
      }
    };
  }
}
