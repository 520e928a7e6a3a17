package amqexporter;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.MessageId;

/**
 * The latest messages to be dispatched as redeliveries. One that only passes through a prefetch
 * buffer keeps its redelivery counter, and must not count again.
 */
final class Redispatches {
  private static final int MOST_MESSAGES = 20_000;
  private final Map<String, Seen> seen = new LinkedHashMap<>(16, 0.75f, true);

  private static final class Seen {
    final long first = System.nanoTime();
    long last = first;
    int counter;
  }

  /** A virtual topic gives one id to a message in each of its queues. */
  static String key(ActiveMQDestination destination, MessageId message) {
    return destination + " " + message;
  }

  synchronized void forget(String message) {
    seen.remove(message);
  }

  synchronized void record(String message, int counter, Counts counts) {
    Seen before = seen.get(message);
    boolean handedBack = counts.handedBack;
    // A lower counter means a new start, as for a message that was moved away and back.
    if (before == null || counter < before.counter || handedBack) {
      before = new Seen();
      before.counter = handedBack ? counter : 0;
      seen.put(message, before);
      if (seen.size() > MOST_MESSAGES) {
        seen.remove(seen.keySet().iterator().next());
      }
    }
    if (counter > before.counter) {
      long now = System.nanoTime();
      counts.redelivered.incrementAndGet();
      counts.retried(now - before.first, now - before.last);
      before.counter = counter;
      before.last = now;
    }
  }
}
