package amqexporter;

import java.lang.management.ManagementFactory;

/** Asks the JVM for deadlocked threads, which the stock policies forbid through Jolokia. */
final class Deadlocks {
  // The check pauses the JVM for a moment, and a console may read every attribute each second.
  private static final long KEPT_NANOS = 2_000_000_000L;

  private long askedAt = System.nanoTime() - KEPT_NANOS;
  private int threads;

  synchronized int threads() {
    if (System.nanoTime() - askedAt >= KEPT_NANOS) {
      long[] found = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
      threads = found == null ? 0 : found.length;
      askedAt = System.nanoTime();
    }
    return threads;
  }
}
