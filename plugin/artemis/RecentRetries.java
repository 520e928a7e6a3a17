package amqexporter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.activemq.artemis.core.server.MessageReference;

/**
 * The latest messages to be delivered again. They are kept in two maps, and when the newer is full
 * the older is dropped, which bounds them with no lock that all deliveries would share.
 */
final class RecentRetries {
  private static final int MOST_IN_A_MAP = 20_000;
  private static final int MOST_CONSUMERS = 16;
  private final AtomicReference<Maps> maps = new AtomicReference<>(new Maps(Map.of()));

  private static final class Maps {
    final Map<Key, Seen> newer = new ConcurrentHashMap<>();
    final Map<Key, Seen> older;

    Maps(Map<Key, Seen> older) {
      this.older = older;
    }
  }

  /** A topic's message has one id in all its queues. This holds no queue, which may be deleted. */
  private static final class Key {
    final int queue;
    final long message;

    Key(MessageReference reference) {
      queue = System.identityHashCode(reference.getQueue());
      message = reference.getMessageID();
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key
          && ((Key) other).queue == queue
          && ((Key) other).message == message;
    }

    @Override
    public int hashCode() {
      return queue + Long.hashCode(message);
    }
  }

  /** One consumer has a message at a time, and the broker's own locks order the handovers. */
  private static final class Seen {
    boolean isRetried;
    long first;
    long last;
    int deliveryCount = 1;
    /** The latest consumers to be given the message again, newest first. */
    long[] consumers = {};
  }

  void clear() {
    maps.set(new Maps(Map.of()));
  }

  /**
   * Notes a repeated delivery, and says whether that consumer has had one of this message before.
   * The consumer's id that a message bears is of no use, being unique only within a session.
   */
  boolean returnsTo(long consumer, MessageReference message) {
    Seen seen = find(new Key(message));
    for (long earlier : seen.consumers) {
      if (earlier == consumer) {
        return true;
      }
    }
    long[] latest = new long[Math.min(seen.consumers.length + 1, MOST_CONSUMERS)];
    latest[0] = consumer;
    System.arraycopy(seen.consumers, 0, latest, 1, latest.length - 1);
    seen.consumers = latest;
    return false;
  }

  void record(MessageReference message, boolean released, Counts counts) {
    int deliveryCount = message.getDeliveryCount();
    if (deliveryCount <= 1 && !released) {
      return;
    }
    Seen seen = find(new Key(message));
    boolean isAgain = released || deliveryCount > seen.deliveryCount;
    seen.deliveryCount = deliveryCount;
    if (isAgain && !counts.handedBack) {
      long now = System.nanoTime();
      if (!seen.isRetried) {
        seen.isRetried = true;
        seen.first = now;
        seen.last = now;
      }
      counts.redelivered.incrementAndGet();
      counts.retried(now - seen.first, now - seen.last);
      seen.last = now;
    }
  }

  private Seen find(Key key) {
    Maps now = maps.get();
    Seen seen = now.newer.get(key);
    if (seen == null) {
      seen = now.older.getOrDefault(key, new Seen());
      now.newer.put(key, seen);
      if (now.newer.size() >= MOST_IN_A_MAP) {
        maps.compareAndSet(now, new Maps(now.newer));
      }
    }
    return seen;
  }
}
