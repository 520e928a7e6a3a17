package amqexporter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.TransportConnection;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.TransactionId;
import org.apache.activemq.command.WireFormatInfo;

/** What the plugin remembers. Each entry goes with its destination, consumer or connection. */
final class Ledger {
  private static final Pattern SILENT_AT_FIRST =
      Pattern.compile("5\\.(1[0-6]\\.\\d+|17\\.[0-2])(\\D.*)?");

  final Map<ActiveMQDestination, Counts> destinations = new ConcurrentHashMap<>();
  final Map<ConsumerId, Consumer> consumers = new ConcurrentHashMap<>();
  volatile boolean hasWildcards;
  private final Map<TransactionId, Open> transactions = new ConcurrentHashMap<>();
  private final Redispatches redispatches = new Redispatches();
  private final Broker broker;

  /** The acknowledgements of a transaction that has not ended. */
  private static final class Open {
    final String connection;
    final Map<Consumer, Integer> byConsumer = new HashMap<>();
    final Map<Counts, Integer> byDestination = new HashMap<>();

    Open(String connection) {
      this.connection = connection;
    }
  }

  Ledger(Broker broker) {
    this.broker = broker;
  }

  /** A destination's counts. A temporary, advisory or deleted one gets counts that nobody reads. */
  Counts of(ActiveMQDestination destination) {
    Counts counts = destinations.get(destination);
    if (counts != null) {
      return counts;
    }
    if (destination.isTemporary() || AdvisorySupport.isAdvisoryTopic(destination)
        || !exists(destination)) {
      return new Counts();
    }
    return destinations.computeIfAbsent(destination, unused -> new Counts());
  }

  boolean exists(ActiveMQDestination destination) {
    return broker.getDestinationMap(destination).containsKey(destination);
  }

  void dispatchedAgain(MessageDispatch dispatch) {
    Consumer consumer = consumers.get(dispatch.getConsumerId());
    ConsumerInfo info = consumer == null ? null : consumer.info;
    if (info != null && (info.isBrowser() || info.isNetworkSubscription())) {
      return;
    }
    if (consumer != null) {
      consumer.dispatchedAgain();
    }
    String message =
        Redispatches.key(dispatch.getDestination(), dispatch.getMessage().getMessageId());
    redispatches.record(message, dispatch.getRedeliveryCounter(), of(dispatch.getDestination()));
  }

  void dispatched(MessageDispatch dispatch) {
    Consumer consumer = consumers.get(dispatch.getConsumerId());
    if (consumer != null && consumer.spansQueues && !consumer.info.isBrowser()) {
      of(dispatch.getDestination()).completionsUnknown = true;
    }
  }

  void deadLettered(ActiveMQDestination source, MessageId message, String target) {
    of(source).deadLetter(target == null ? List.of() : List.of(target));
    redispatches.forget(Redispatches.key(source, message));
  }

  void joining(ConsumerInfo info) {
    Consumer consumer = new Consumer(info);
    if (consumer.spansQueues) {
      hasWildcards = true;
    }
    consumers.putIfAbsent(info.getConsumerId(), consumer);
  }

  /** The subscription is null if the broker has refused the consumer. */
  void joined(ConsumerId id, Subscription subscription) {
    consumers.computeIfPresent(id, (unused, consumer) -> {
      if (subscription != null) {
        consumer.subscription = subscription;
      }
      return consumer.subscription == null ? null : consumer;
    });
  }

  /**
   * A STOMP client never says which of its prefetched messages it has seen, so the broker marks
   * them all as redelivered. They count only if it has completed none.
   */
  void left(ConnectionContext context, ConsumerInfo info) {
    Consumer consumer = consumers.remove(info.getConsumerId());
    if (consumer != null && !info.isBrowser()
        && consumer.subscription.getDispatchedQueueSize() > 0) {
      of(info.getDestination()).handedBack =
          consumer.hasCompleted
              && info.getLastDeliveredSequenceId() == RemoveInfo.LAST_DELIVERED_UNKNOWN
              && openWireOf(context) == null;
    }
  }

  /** How many messages the broker has taken from a consumer, or 0 for one that is not known. */
  long dequeued(ConsumerId id) {
    Consumer consumer = id == null ? null : consumers.get(id);
    return consumer == null ? 0 : consumer.subscription.getDequeueCounter();
  }

  void acknowledged(ConnectionContext context, MessageAck ack) throws Exception {
    Consumer consumer = consumers.get(ack.getConsumerId());
    if (consumer == null || consumer.info.isBrowser() || ack.isDeliveredAck()) {
      return;
    }
    Counts counts = of(ack.getDestination());
    int messages = ack.isIndividualAck() ? 1 : ack.getMessageCount();
    int redelivered = 0;
    if (ack.isStandardAck() || ack.isIndividualAck()) {
      redelivered = consumer.acknowledged(messages);
      consumer.hasCompleted = true;
      if (ack.isInTransaction()) {
        hold(ack, consumer, counts, messages);
      } else {
        counts.completed.addAndGet(messages);
      }
    } else if (ack.isRedeliveredAck()) {
      redelivered = consumer.failed(messages, isSilentAtFirst(context));
    } else if (ack.isPoisonAck()) {
      redelivered = consumer.gaveUp(messages);
      counts.handedBack = false;
    } else if (ack.isExpiredAck()) {
      consumer.acknowledged(messages);
    }
    if (redelivered > 0) {
      counts.redelivered.addAndGet(redelivered);
    }
  }

  private void hold(MessageAck ack, Consumer consumer, Counts counts, int messages) {
    Open open =
        transactions.computeIfAbsent(
            ack.getTransactionId(), unused -> new Open(ack.getConsumerId().getConnectionId()));
    synchronized (open) {
      open.byConsumer.merge(consumer, messages, Integer::sum);
      open.byDestination.merge(counts, messages, Integer::sum);
    }
  }

  void ended(TransactionId transaction, boolean committed) {
    Open open = transactions.remove(transaction);
    if (open == null) {
      return;
    }
    synchronized (open) {
      if (committed) {
        open.byDestination.forEach((counts, messages) -> counts.completed.addAndGet(messages));
      } else {
        open.byConsumer.forEach(Consumer::rolledBack);
      }
    }
  }

  /** The broker ends a lost connection's transactions without telling its plugins. */
  void disconnected(String connection) {
    transactions.values().removeIf(open -> open.connection.equals(connection));
  }

  private static WireFormatInfo openWireOf(ConnectionContext context) {
    return context.getConnection() instanceof TransportConnection
        ? ((TransportConnection) context.getConnection()).getRemoteWireFormatInfo()
        : null;
  }

  private static boolean isSilentAtFirst(ConnectionContext context) throws Exception {
    WireFormatInfo client = openWireOf(context);
    String version = client == null ? null : client.getProviderVersion();
    return version != null && SILENT_AT_FIRST.matcher(version).matches();
  }
}
