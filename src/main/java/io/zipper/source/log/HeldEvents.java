package io.zipper.source.log;

import io.zipper.local.Scratch;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The events of one transaction, until it is known whether they count. Many go to a file. */
public final class HeldEvents implements AutoCloseable {
  private static final int MOST_BYTES_ON_HEAP = 4 << 20;
  private static final int BUFFER_BYTES = 1 << 16;

  private final Supplier<Scratch> scratches;
  private final List<byte[]> latest = new ArrayList<>();
  private final BitSet undone = new BitSet(0);
  private long latestBytes;
  private int spilled;
  private @Nullable Scratch scratch;
  private @Nullable Path file;

  public HeldEvents(Supplier<Scratch> scratches) {
    this.scratches = scratches;
  }

  public void add(byte[] event) {
    latest.add(event);
    latestBytes += event.length;
    if (latestBytes > MOST_BYTES_ON_HEAP) {
      spill();
    }
  }

  private void spill() {
    if (file == null) {
      scratch = scratches.get();
      file = scratch.newFile("events");
    }
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(
                Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                BUFFER_BYTES))) {
      for (byte[] event : latest) {
        out.writeInt(event.length);
        out.write(event);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    spilled += latest.size();
    latest.clear();
    latestBytes = 0;
  }

  public int count() {
    return spilled + latest.size();
  }

  /** Undoes all events but that many first ones. */
  public void rollBackTo(int count) {
    undone.set(count, count());
  }

  public void forEach(Consumer<byte[]> action) {
    if (file != null) {
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES))) {
        for (int i = 0; i < spilled; i++) {
          byte[] event = new byte[in.readInt()];
          in.readFully(event);
          offer(i, event, action);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    for (int i = 0; i < latest.size(); i++) {
      offer(spilled + i, latest.get(i), action);
    }
  }

  private void offer(int place, byte[] event, Consumer<byte[]> action) {
    if (!undone.get(place)) {
      action.accept(event);
    }
  }

  @Override
  public void close() {
    if (scratch != null) {
      scratch.close();
    }
  }
}
