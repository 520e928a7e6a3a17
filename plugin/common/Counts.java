package amqexporter;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** One destination's counts. A count that does not apply to the flavour stays at 0. */
final class Counts {
  static final int MOST_TARGETS = 16;
  private static final long SHORTEST_HOLD = TimeUnit.MINUTES.toNanos(2);
  private static final long LONGEST_HOLD = TimeUnit.MINUTES.toNanos(15);

  final AtomicLong completed = new AtomicLong();
  final AtomicLong redelivered = new AtomicLong();
  final AtomicLong refused = new AtomicLong();
  final AtomicLong purged = new AtomicLong();
  final AtomicLong expiredOnArrival = new AtomicLong();
  final AtomicLong lostRefused = new AtomicLong();
  final AtomicLong lostTempFull = new AtomicLong();
  final AtomicLong lostAddressFull = new AtomicLong();
  final AtomicLong lostFailed = new AtomicLong();
  /** A wildcard consumer has had messages, and its acknowledgements do not say of which queue. */
  volatile boolean completionsUnknown;
  /** The messages now marked as redelivered were handed back by a healthy consumer. */
  volatile boolean handedBack;
  private final AtomicLong deadLettered = new AtomicLong();
  private final Map<String, AtomicLong> deadLettersByTarget = new ConcurrentHashMap<>();
  private final AtomicReference<Retry> longestRetry = new AtomicReference<>(new Retry(0, 0));

  /** Nothing says that a message's retries are over, so the figure lapses when the next is late. */
  private static final class Retry {
    private final long nanos;
    private final long heldUntil;

    Retry(long nanos, long hold) {
      this.nanos = nanos;
      heldUntil = System.nanoTime() + hold;
    }

    long nanos() {
      return heldUntil - System.nanoTime() > 0 ? nanos : 0;
    }
  }

  void deadLetter(List<String> targets) {
    deadLettered.incrementAndGet();
    for (String target : targets) {
      if (deadLettersByTarget.size() < MOST_TARGETS || deadLettersByTarget.containsKey(target)) {
        deadLettersByTarget.computeIfAbsent(target, unused -> new AtomicLong()).incrementAndGet();
      }
    }
  }

  void retried(long forNanos, long sinceLastNanos) {
    long hold = Math.min(Math.max(2 * sinceLastNanos, SHORTEST_HOLD), LONGEST_HOLD);
    longestRetry.updateAndGet(held -> forNanos >= held.nanos() ? new Retry(forNanos, hold) : held);
  }

  Map<String, Long> figures() {
    Map<String, Long> figures = new LinkedHashMap<>();
    figures.put("completed", completed.get());
    figures.put("wildcard", completionsUnknown ? 1L : 0L);
    figures.put("redelivered", redelivered.get());
    figures.put("retry_ms", TimeUnit.NANOSECONDS.toMillis(longestRetry.get().nanos()));
    figures.put("refused", refused.get());
    figures.put("purged", purged.get());
    figures.put("expired_on_arrival", expiredOnArrival.get());
    figures.put("lost.refused", lostRefused.get());
    figures.put("lost.temp_full", lostTempFull.get());
    figures.put("lost.address_full", lostAddressFull.get());
    figures.put("lost.failed", lostFailed.get());
    figures.put("dead_lettered", deadLettered.get());
    deadLettersByTarget.forEach((target, number) -> figures.put("dlq." + target, number.get()));
    return figures;
  }
}
