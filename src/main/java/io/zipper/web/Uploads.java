package io.zipper.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.zipper.local.Scratch;
import io.zipper.problem.Code;
import io.zipper.problem.Problem;
import io.zipper.settings.Settings;
import io.zipper.source.file.FileFormat;
import io.zipper.source.file.Upload;
import jakarta.servlet.http.HttpServletRequest;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.tomcat.util.http.fileupload.FileItemIterator;
import org.apache.tomcat.util.http.fileupload.FileItemStream;
import org.apache.tomcat.util.http.fileupload.FileUpload;
import org.apache.tomcat.util.http.fileupload.servlet.ServletRequestContext;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.stereotype.Component;
import org.springframework.util.unit.DataSize;

/** Takes the file out of a request, raw or multipart, and unpacks it into scratch. */
@Component
public class Uploads {
  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final int LONGEST_EMPTY_JSON = 64;
  // What Windows saves under these names has more characters than the standards do.
  private static final Map<String, String> WINDOWS_CHARSETS =
      Map.of("GBK", "GB18030", "GB2312", "GB18030", "Big5", "x-windows-950");

  private final DataSize limit;

  Uploads(Settings settings) {
    this.limit = settings.maxUpload();
  }

  /**
   * The request's file, or nothing if it has no body and no file type, or is the JSON {@code {}}.
   */
  public Optional<Upload> receive(
      HttpServletRequest request, FileOptions options, Scratch scratch) {
    return receive(request, options, scratch, null);
  }

  /** As above; a file whose format is known beforehand may come under any content type. */
  public Optional<Upload> receive(
      HttpServletRequest request,
      FileOptions options,
      Scratch scratch,
      @Nullable FileFormat known) {
    if (request.getContentLengthLong() > limit.toBytes()) {
      throw tooLarge();
    }
    Path file = scratch.newFile("upload");
    try {
      MediaType type = mediaType(request.getContentType());
      String filename = "";
      if (MediaType.MULTIPART_FORM_DATA.includes(type)) {
        FileItemStream part = savePart(request, file);
        if (part == null) {
          throw Code.BAD_REQUEST.because(
              "The form has no part named 'file'. Attach the file under that name; to pull, send no"
                  + " body.");
        }
        type = mediaType(part.getContentType());
        filename = requireNonNullElse(part.getName(), "");
      } else {
        save(request.getInputStream(), file);
      }
      boolean headerless = Boolean.FALSE.equals(options.header());
      Optional<FileFormat> format =
          Optional.ofNullable(known)
              .or(formatOf(filename, type))
              // Hive's and DataX's files have names such as 000000_0.
              .or(() -> Optional.of(FileFormat.CSV).filter(text -> headerless));
      if (known == null && filename.isEmpty() && asksForPull(file, format)) {
        return Optional.empty();
      }
      if (known == null
          && Files.size(file) == 0
          && !format.equals(Optional.of(FileFormat.NDJSON))
          && !headerless) {
        throw Code.BAD_FILE.because(
            "The file is empty. Send its content; or, to pull from the source, send no"
                + " Content-Type.");
      }
      if (format.equals(Optional.of(FileFormat.XLSX)) && unzippedBytes(file) > limit.toBytes()) {
        throw tooLarge();
      }
      String described = filename.isEmpty() ? request.getContentType() : filename;
      return Optional.of(
          new Upload(
              file,
              format.orElseThrow(() -> unsupported(described)),
              charset(options, type),
              !headerless));
    } catch (IOException e) {
      throw Problem.from(
          Code.BAD_FILE.because(
              "The upload was cut off, or its gzip or form is damaged. Send it again.", e));
    }
  }

  private static Supplier<Optional<FileFormat>> formatOf(String filename, MediaType type) {
    // A browser's type for a file is a guess from its name, and often a wrong one.
    return () ->
        FileFormat.named("." + FilenameUtils.getExtension(filename.replaceFirst("(?i)\\.gz$", "")))
            .or(() ->
                FileFormat.named(type.getType() + "/" + type.getSubtype())
                    .filter(format -> !filename.endsWith(".xls")));
  }

  private static long unzippedBytes(Path file) throws IOException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      return zip.stream().mapToLong(ZipEntry::getSize).sum();
    } catch (ZipException e) {
      // The workbook's reader says what is wrong with it.
      return 0;
    }
  }

  private static boolean asksForPull(Path file, Optional<FileFormat> format) throws IOException {
    if (format.isPresent() && format.get() != FileFormat.JSON) {
      return false;
    }
    return Files.size(file) <= LONGEST_EMPTY_JSON
        && Files.readString(file, ISO_8859_1).matches("\\s*(\\{\\s*}\\s*)?");
  }

  private @Nullable FileItemStream savePart(HttpServletRequest request, Path file)
      throws IOException {
    FileItemStream found = null;
    for (FileItemIterator parts =
            new FileUpload().getItemIterator(new ServletRequestContext(request));
        parts.hasNext(); ) {
      FileItemStream part = parts.next();
      if (found != null || !"file".equals(part.getFieldName())) {
        throw Code.BAD_REQUEST.because(
            "The form may only have one part, named 'file', and has %s. Put options in the query."
                .formatted(Problem.quote(part.getFieldName())));
      }
      save(part.openStream(), file);
      found = part;
    }
    return found;
  }

  private void save(InputStream body, Path file) throws IOException {
    InputStream bytes = new BufferedInputStream(body, 1 << 16);
    bytes.mark(GZIP_MAGIC.length);
    boolean gzipped = Arrays.equals(bytes.readNBytes(GZIP_MAGIC.length), GZIP_MAGIC);
    bytes.reset();
    InputStream plain = gzipped ? new GzipCompressorInputStream(bytes, true) : bytes;
    try (OutputStream out = Files.newOutputStream(file)) {
      InputStream bounded =
          BoundedInputStream.builder().setInputStream(plain).setMaxCount(limit.toBytes() + 1).get();
      if (IOUtils.copy(bounded, out, 1 << 18) > limit.toBytes()) {
        throw tooLarge();
      }
    }
  }

  private static MediaType mediaType(@Nullable String header) {
    try {
      return header == null || header.isBlank()
          ? MediaType.APPLICATION_OCTET_STREAM
          : MediaType.parseMediaType(header);
    } catch (InvalidMediaTypeException e) {
      throw unsupported(header);
    }
  }

  private static Charset charset(FileOptions options, MediaType type) {
    try {
      Charset named =
          options.charset() == null
              ? requireNonNullElse(type.getCharset(), UTF_8)
              : Charset.forName(options.charset());
      return Charset.forName(WINDOWS_CHARSETS.getOrDefault(named.name(), named.name()));
    } catch (IllegalArgumentException e) {
      throw Code.BAD_REQUEST.because(
          Problem.quote(options.charset())
              + " is no charset. Use a name such as UTF-8, GBK or Big5.");
    }
  }

  static boolean hasBody(HttpServletRequest request) {
    return request.getContentLengthLong() > 0
        || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
  }

  static Problem unsupported(@Nullable String described) {
    return Code.UNSUPPORTED_FORMAT.because(
        "%s is not a format that Zipper reads. Send a Content-Type that names one, as in curl -H 'Content-Type: text/csv'; they are %s."
            .formatted(
                Problem.quote(described),
                Arrays.stream(FileFormat.values())
                    .map(FileFormat::mediaType)
                    .collect(joining(", "))));
  }

  private Problem tooLarge() {
    return Code.TOO_LARGE.because(
        "The upload, unpacked, is over %d MiB. Split it, or raise zipper.max-upload."
            .formatted(limit.toMegabytes()));
  }
}
