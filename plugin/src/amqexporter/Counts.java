package amqexporter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** One destination's figures. */
final class Counts {
  private static final int MOST_TARGETS = 16;
  private static final long SHORTEST_HOLD = TimeUnit.MINUTES.toNanos(2);
  private static final long LONGEST_HOLD = TimeUnit.MINUTES.toNanos(15);

  final AtomicLong completed = new AtomicLong();
  final AtomicLong redelivered = new AtomicLong();
  final AtomicLong refused = new AtomicLong();
  final AtomicLong lostRefused = new AtomicLong();
  final AtomicLong lostTempFull = new AtomicLong();
  final AtomicLong lostFailed = new AtomicLong();
  final AtomicLong deadLettered = new AtomicLong();
  final Map<String, Long> deadLettersByTarget = new ConcurrentHashMap<>();
  /** A wildcard consumer has had messages, and its acknowledgements do not say of which queue. */
  volatile boolean completionsUnknown;
  /** What the broker now marks as redelivered was left by a consumer that was doing well. */
  volatile boolean handedBack;
  private long retryNanos;
  private long retryHeldUntil;

  void deadLetter(String target) {
    deadLettered.incrementAndGet();
    if (target != null
        && (deadLettersByTarget.size() < MOST_TARGETS || deadLettersByTarget.containsKey(target))) {
      deadLettersByTarget.merge(target, 1L, Long::sum);
    }
  }

  /** Nothing says that a message's retries are over, so the figure lapses when the next is late. */
  synchronized void retried(long forNanos, long sinceLastNanos) {
    if (forNanos >= retryNanos()) {
      retryNanos = forNanos;
      long hold = Math.min(Math.max(2 * sinceLastNanos, SHORTEST_HOLD), LONGEST_HOLD);
      retryHeldUntil = System.nanoTime() + hold;
    }
  }

  synchronized long retryNanos() {
    return retryHeldUntil - System.nanoTime() > 0 ? retryNanos : 0;
  }
}
