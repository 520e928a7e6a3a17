package amqexporter;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;

/** What the plugin remembers of each queue and topic. An entry goes with its queue or address. */
final class QueueLedger {
  static final long NO_MESSAGE = -1;
  private static final int DELETIONS_BETWEEN_SWEEPS = 1000;

  /** Subscriptions that are not durable come and go, so they count for their topic. */
  final Map<SimpleString, Counts> topics = new ConcurrentHashMap<>();
  volatile ActiveMQServer server;
  private final Map<Identity, Entry> queues = new ConcurrentHashMap<>();
  private final AtomicLong destroyed = new AtomicLong();

  static final class Entry {
    final Counts counts;
    /** Messages that an operator moved or removed, which the broker counts as acknowledged. */
    final AtomicLong moved = new AtomicLong();
    /** The id of a message that is about to be delivered again after an AMQP release. */
    volatile long released = NO_MESSAGE;
    /** The queue's consumers roll back over AMQP, and so release messages that they never saw. */
    volatile boolean releasesUnseen;
    private long acknowledged;

    Entry(Counts counts) {
      this.counts = counts;
    }

    /** Only JMX threads call this. A move is counted before its commit, yet no count may fall. */
    synchronized void updateCompleted(Queue queue) {
      long now = queue.getMessagesAcknowledged();
      if (now < acknowledged) {
        // The broker's counter has been reset.
        moved.set(0);
        counts.completed.set(0);
      }
      acknowledged = now;
      counts.completed.accumulateAndGet(now - moved.get(), Math::max);
    }
  }

  /** A queue equals any other of its name, such as one that was deleted before it was made. */
  private static final class Identity {
    final Queue queue;

    Identity(Queue queue) {
      this.queue = queue;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Identity && ((Identity) other).queue == queue;
    }

    @Override
    public int hashCode() {
      return queue.hashCode();
    }
  }

  void begin(ActiveMQServer started) {
    server = started;
    queues.clear();
    topics.clear();
  }

  /** Null if nothing has been counted for the queue. */
  Entry find(Queue queue) {
    return queues.get(new Identity(queue));
  }

  Entry of(Queue queue) {
    Entry entry = find(queue);
    if (entry != null) {
      return entry;
    }
    boolean isSubscriber = queue.isTemporary() && queue.getRoutingType() == RoutingType.MULTICAST;
    Counts counts =
        isSubscriber
            ? topics.computeIfAbsent(queue.getAddress(), unused -> new Counts())
            : new Counts();
    return queues.computeIfAbsent(new Identity(queue), unused -> new Entry(counts));
  }

  void forEach(BiConsumer<Queue, Entry> action) {
    queues.forEach((identity, entry) -> action.accept(identity.queue, entry));
  }

  void destroyed(Queue queue) {
    queues.remove(new Identity(queue));
    if (destroyed.incrementAndGet() % DELETIONS_BETWEEN_SWEEPS == 0) {
      forgetWhatHasGone();
    }
  }

  /**
   * A count can arrive just after its queue has gone. To look a queue up by its name would take a
   * lock of the whole broker, so this goes through them all, away from the messages' path.
   */
  void forgetWhatHasGone() {
    Set<Identity> gone = new HashSet<>(queues.keySet());
    server.getPostOffice().getAllBindings().forEach(binding -> {
      if (binding.getBindable() instanceof Queue) {
        gone.remove(new Identity((Queue) binding.getBindable()));
      }
    });
    gone.forEach(queues::remove);
    topics.keySet().removeIf(address -> server.getAddressInfo(address) == null);
  }
}
