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
    final long first = System.nanoTime();
    long last = first;
    int deliveryCount = 1;
  }

  void clear() {
    maps.set(new Maps(Map.of()));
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
