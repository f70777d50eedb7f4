package io.zipper.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.io.IOUtils;

/** A loopback proxy whose connections can be cut, as a network would cut them. */
public final class Wire implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong bytesLeft = new AtomicLong(Long.MAX_VALUE);
  private final AtomicReference<String> fatalRequest = new AtomicReference<>();

  private final AtomicReference<String> stalledRequest = new AtomicReference<>();
  private volatile CompletableFuture<Void> released;
  private volatile Socket deaf;

  private volatile int target;

  public Wire(int target) throws IOException {
    this.target = target;
    threads.execute(this::accept);
  }

  /** Cuts every connection, and leads new ones to another port. */
  public void redirect(int port) {
    target = port;
    cut();
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Cuts every connection once that many more bytes have passed. */
  public void cutAfter(long bytes) {
    bytesLeft.set(bytes);
  }

  /** Lets the next request with that text through, and cuts every connection before its reply. */
  public void loseReplyTo(String text) {
    fatalRequest.set(text);
  }

  /** Holds back the next request with that text until the future that it returns is completed. */
  public CompletableFuture<Void> stall(String text) {
    released = new CompletableFuture<>();
    stalledRequest.set(text);
    return released;
  }

  public void disarm() {
    stalledRequest.set(null);
  }

  public boolean isArmed() {
    return fatalRequest.get() != null || stalledRequest.get() != null;
  }

  public void cut() {
    for (Socket socket : List.copyOf(sockets)) {
      IOUtils.closeQuietly(socket);
      sockets.remove(socket);
    }
  }

  private void accept() {
    while (!listener.isClosed()) {
      Socket client = null;
      try {
        client = listener.accept();
        link(client, new Socket(InetAddress.getLoopbackAddress(), target));
      } catch (IOException e) {
        IOUtils.closeQuietly(client);
      }
    }
  }

  private void link(Socket client, Socket server) {
    Collections.addAll(sockets, client, server);
    threads.execute(() -> pump(client, server, true));
    threads.execute(() -> pump(server, client, false));
  }

  private static boolean takes(AtomicReference<String> awaited, byte[] bytes, int count) {
    String text = awaited.get();
    return text != null
        && new String(bytes, 0, count, ISO_8859_1).contains(text)
        && awaited.compareAndSet(text, null);
  }

  private void pump(Socket from, Socket to, boolean isRequest) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int count = from.getInputStream().read(buffer);
          count > 0;
          count = from.getInputStream().read(buffer)) {
        if (isRequest && takes(stalledRequest, buffer, count)) {
          released.join();
        }
        boolean loses = isRequest && takes(fatalRequest, buffer, count);
        if (loses) {
          deaf = from;
        }
        if (!to.equals(deaf)) {
          to.getOutputStream().write(buffer, 0, count);
        }
        if (loses) {
          // The server gets to finish, since an embedded metastore does not survive an interrupt.
          LockSupport.parkNanos(Duration.ofSeconds(6).toNanos());
        }
        if (loses || bytesLeft.addAndGet(-count) < 0) {
          bytesLeft.set(Long.MAX_VALUE);
          cut();
        }
      }
    } catch (IOException e) {
      sockets.remove(from);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
    threads.shutdown();
  }
}
