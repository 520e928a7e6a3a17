package amqexporter;

import java.lang.management.ManagementFactory;

/** Asks the JVM, which the stock policies do not let a client of Jolokia do. */
final class Deadlocks {
  // The JVM pauses for a moment to look, and a console may read every attribute each second.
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
