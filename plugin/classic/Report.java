package amqexporter;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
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
  private final Guard guard;
  private final Deadlocks deadlocks = new Deadlocks();
  private final Field diskList;

  Report(Broker broker, Ledger ledger, Guard guard) throws NoSuchFieldException {
    this.broker = broker;
    this.ledger = ledger;
    this.guard = guard;
    // The cursor's own getters take its lock, or create the list.
    diskList = FilePendingMessageCursor.class.getDeclaredField("diskList");
    diskList.setAccessible(true);
  }

  @Override
  public long getErrors() {
    return guard.errors();
  }

  @Override
  public int getDeadlockedThreads() {
    return deadlocks.threads();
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
    ledger.destinations.forEach((destination, counts) -> rows.put(destination, counts.figures()));
    guard.run(() -> addSpills(rows));
    StringBuilder text = new StringBuilder();
    rows.forEach((destination, figures) ->
        Formats.addLine(text, destination.isQueue(), destination.getPhysicalName(), figures));
    return text.toString();
  }

  private void addSpills(Map<ActiveMQDestination, Map<String, Long>> rows)
      throws IllegalAccessException {
    for (Destination each : broker.getDestinationMap(new ActiveMQQueue("any")).values()) {
      guard.run(() -> {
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
