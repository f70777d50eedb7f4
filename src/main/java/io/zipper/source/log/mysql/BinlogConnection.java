package io.zipper.source.log.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ChecksumType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.jdbc.JdbcConnection;
import io.zipper.sql.Cancellation;
import io.zipper.table.LogPosition;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.net.ssl.SSLSocket;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

/**
 * One request for a server's binlog, made as a replica would. The connector speaks the protocol,
 * and hands each event over as it came: its own decoding of rows changes times and signs.
 */
final class BinlogConnection {
  /** The server does not have the part of the log that was asked for. */
  static final int NOT_IN_LOG = 1236;

  private static final int HEARTBEAT_MILLIS = 1_000;
  private static final int LONGEST_SILENCE_MILLIS = 60_000;
  private static final int CONNECT_MILLIS = 20_000;
  private static final int LONGEST_PAUSE_SECONDS = 3_600;

  private final BinaryLogClient client;
  private final Socket socket = new Socket();
  private @Nullable Exception failure;
  private boolean hasEnough;

  /** Goes to the server of a JDBC connection, with its account and its demands on TLS. */
  BinlogConnection(Connection like) throws SQLException {
    JdbcConnection driver = like.unwrap(JdbcConnection.class);
    HostInfo host = driver.getSession().getHostInfo();
    client =
        new BinaryLogClient(
            host.getHost(),
            host.getPort(),
            host.getUser(),
            requireNonNullElse(host.getPassword(), ""));
    client.setKeepAlive(false);
    client.setConnectTimeout(CONNECT_MILLIS);
    client.setHeartbeatInterval(HEARTBEAT_MILLIS);
    // The reader pauses while a large commit is under way.
    client.setNetWriteTimeout(LONGEST_PAUSE_SECONDS);
    // A server drops a replica when another comes with its id.
    client.setServerId(ThreadLocalRandom.current().nextLong(1L << 30, 1L << 32));
    client.setSocketFactory(() -> {
      socket.setSoTimeout(LONGEST_SILENCE_MILLIS);
      return socket;
    });
    secureAs(driver.getPropertySet());
  }

  private void secureAs(PropertySet settings) {
    SSLMode mode = SSLMode.valueOf(settings.getEnumProperty(PropertyKey.sslMode).getValue().name());
    client.setSSLMode(mode);
    Function<PropertyKey, String> setting = key -> settings.getStringProperty(key).getValue();
    JksSslStoreDetails own =
        store(
            setting.apply(PropertyKey.clientCertificateKeyStoreType),
            setting.apply(PropertyKey.clientCertificateKeyStoreUrl),
            setting.apply(PropertyKey.clientCertificateKeyStorePassword));
    JksSslStoreDetails trusted =
        store(
            setting.apply(PropertyKey.trustCertificateKeyStoreType),
            setting.apply(PropertyKey.trustCertificateKeyStoreUrl),
            setting.apply(PropertyKey.trustCertificateKeyStorePassword));
    if (mode == SSLMode.VERIFY_CA || mode == SSLMode.VERIFY_IDENTITY || own.location() != null) {
      SslBundle stores =
          SslBundle.of(new JksSslStoreBundle(own, trusted), SslBundleKey.of(own.password(), null));
      client.setSslSocketFactory(plain -> layered(stores, plain));
    }
  }

  private static SSLSocket layered(SslBundle stores, Socket plain) throws java.net.SocketException {
    try {
      return (SSLSocket)
          stores
              .createSslContext()
              .getSocketFactory()
              .createSocket(plain, plain.getInetAddress().getHostName(), plain.getPort(), true);
    } catch (IOException e) {
      throw new java.net.SocketException(e);
    }
  }

  private static JksSslStoreDetails store(
      String type, @Nullable String url, @Nullable String password) {
    return new JksSslStoreDetails(type, null, url, password);
  }

  /**
   * Hands over events until the handler says false, or the server has no more.
   *
   * @param byGtid the position is another server's
   * @param waits the server is to wait for more at the end of its log
   */
  void read(
      LogPosition from,
      boolean byGtid,
      boolean waits,
      Predicate<BinlogEvent> handler,
      Cancellation cancellation)
      throws SQLException {
    if (byGtid) {
      client.setGtidSet(from.gtids());
    } else {
      client.setBinlogFilename(from.file());
      client.setBinlogPosition(from.offset());
    }
    client.setBlocking(waits);
    client.setEventDeserializer(new Handover(handler));
    client.registerLifecycleListener(
        new BinaryLogClient.AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient source, Exception cause) {
            note(cause);
          }
        });
    cancellation.during(
        () -> IOUtils.closeQuietly(socket),
        () -> {
          try (socket) {
            client.connect();
          } catch (IOException e) {
            note(e);
          }
          cancellation.check();
          return switch (hasEnough ? null : failure) {
            case null -> true;
            case RuntimeException own -> throw own;
            case ServerException said ->
                throw new SQLException(said.getMessage(), said.getSqlState(), said.getErrorCode());
            case Exception lost -> throw new SQLException(lost.toString(), "08S01", lost);
          };
        });
  }

  private void note(Exception cause) {
    failure = failure == null ? cause : failure;
  }

  /** The connector skips an event whose reading fails, unless the failure is an end of file. */
  private final class Handover extends EventDeserializer {
    private final Predicate<BinlogEvent> handler;
    private final Event nothing;
    private int checksumBytes;

    Handover(Predicate<BinlogEvent> handler) {
      this.handler = handler;
      EventHeaderV4 header = new EventHeaderV4();
      header.setEventType(EventType.UNKNOWN);
      this.nothing = new Event(header, null);
    }

    @Override
    @SuppressWarnings("deprecation") // The connector still says by this what the first event has.
    public void setChecksumType(ChecksumType type) {
      checksumBytes = type.getLength();
    }

    @Override
    public Event nextEvent(ByteArrayInputStream in) throws IOException {
      try {
        BinlogEvent event = BinlogEvent.read(in, checksumBytes);
        checksumBytes =
            event.type() == BinlogEvent.Type.FORMAT ? event.checksumBytes() : checksumBytes;
        hasEnough = !handler.test(event);
      } catch (IOException | RuntimeException e) {
        note(e);
      }
      if (hasEnough || failure != null) {
        throw new EOFException();
      }
      return nothing;
    }
  }
}
