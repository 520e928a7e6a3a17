package amqexporter;

import java.lang.reflect.Field;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationFilter;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.TopicSubscription;
import org.apache.activemq.broker.region.cursors.FilePendingMessageCursor;
import org.apache.activemq.broker.region.cursors.PendingMessageCursor;
import org.apache.activemq.broker.region.cursors.StoreQueueCursor;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.store.PList;

/** The ledger and the spills as text. Only JMX threads run this. */
public final class Report implements ReportMBean {
  private final Broker broker;
  private final Ledger ledger;
  private final Field diskList;

  Report(Broker broker, Ledger ledger) throws NoSuchFieldException {
    this.broker = broker;
    this.ledger = ledger;
    // The cursor's own getters take its lock, or create the list.
    diskList = FilePendingMessageCursor.class.getDeclaredField("diskList");
    diskList.setAccessible(true);
  }

  @Override
  public long getErrors() {
    return ledger.errors.get();
  }

  @Override
  public String getQueues() throws Exception {
    return QueueTable.of(broker.getBrokerService());
  }

  @Override
  public String getDestinations() {
    Map<ActiveMQDestination, Map<String, Long>> rows = new HashMap<>();
    // A count can arrive just after its destination has gone.
    ledger.destinations.keySet().removeIf(destination -> !ledger.exists(destination));
    ledger.destinations.forEach((destination, counts) -> rows.put(destination, figures(counts)));
    ledger.safely(() -> addSpills(rows));
    StringBuilder text = new StringBuilder();
    rows.forEach((destination, figures) -> {
      text.append(destination.isQueue() ? "queue=" : "topic=");
      text.append(encode(destination.getPhysicalName()));
      figures.forEach((key, value) -> {
        if (value > 0) {
          text.append('&').append(encode(key)).append('=').append(value);
        }
      });
      text.append('\n');
    });
    return text.toString();
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }

  private static Map<String, Long> figures(Counts counts) {
    Map<String, Long> figures = new LinkedHashMap<>();
    figures.put("completed", counts.completed.get());
    figures.put("wildcard", counts.completionsUnknown ? 1L : 0L);
    figures.put("redelivered", counts.redelivered.get());
    figures.put("retry_ms", TimeUnit.NANOSECONDS.toMillis(counts.retryNanos()));
    figures.put("refused", counts.refused.get());
    figures.put("lost.refused", counts.lostRefused.get());
    figures.put("lost.temp_full", counts.lostTempFull.get());
    figures.put("lost.failed", counts.lostFailed.get());
    figures.put("dead_lettered", counts.deadLettered.get());
    counts.deadLettersByTarget.forEach((target, number) -> figures.put("dlq." + target, number));
    return figures;
  }

  private void addSpills(Map<ActiveMQDestination, Map<String, Long>> rows)
      throws IllegalAccessException {
    for (Destination each : broker.getDestinationMap(new ActiveMQQueue("any")).values()) {
      ledger.safely(() -> {
        Queue queue =
            each instanceof DestinationFilter
                ? ((DestinationFilter) each).getAdaptor(Queue.class)
                : (Queue) each;
        addSpill(rows, queue.getActiveMQDestination(), queue.getMessages());
      });
    }
    for (Consumer consumer : ledger.consumers.values()) {
      if (consumer.subscription instanceof TopicSubscription) {
        TopicSubscription subscriber = (TopicSubscription) consumer.subscription;
        addSpill(rows, subscriber.getActiveMQDestination(), subscriber.getMatched());
      }
    }
  }

  private void addSpill(
      Map<ActiveMQDestination, Map<String, Long>> rows,
      ActiveMQDestination destination,
      PendingMessageCursor cursor)
      throws IllegalAccessException {
    Object file =
        cursor instanceof StoreQueueCursor ? ((StoreQueueCursor) cursor).getNonPersistent() : cursor;
    PList list = file instanceof FilePendingMessageCursor ? (PList) diskList.get(file) : null;
    if (list != null && list.size() > 0) {
      Map<String, Long> figures = rows.computeIfAbsent(destination, unused -> new HashMap<>());
      figures.merge("spilled", list.size(), Long::sum);
      figures.merge("spilled_bytes", list.messageSize(), Long::sum);
    }
  }
}
