package amqexporter;

import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.jmx.DestinationView;
import org.apache.activemq.broker.jmx.ManagedRegionBroker;
import org.apache.activemq.broker.jmx.ManagementContext;
import org.apache.activemq.broker.jmx.QueueView;

/**
 * Every queue's attributes as one JSON text, for a small part of what Jolokia would spend on them.
 * They come from the objects behind the queues' MBeans, so they are what Jolokia would have given.
 */
final class QueueTable {
  // QueueSize comes before EnqueueCount, so that a message between the two cannot pass for old.
  private static final String ATTRIBUTES =
      "Name QueueSize InFlightCount ConsumerCount ProducerCount EnqueueCount DispatchCount "
          + "DequeueCount ExpiredCount ForwardCount DuplicateFromStoreCount MemoryUsageByteCount "
          + "MemoryLimit StoreMessageSize TotalBlockedTime MinMessageSize AverageMessageSize "
          + "MaxMessageSize MaxEnqueueTime AverageEnqueueTime ProducerFlowControl DLQ Paused "
          + "CacheEnabled CursorFull PrioritizedMessages";
  private static final int ROW_CHARACTERS = 128;

  private final StringBuilder text;

  private QueueTable(int rows) {
    text = new StringBuilder(rows * ROW_CHARACTERS);
  }

  /** Null if an MBean shows another queue than the table would. */
  static String of(BrokerService service) throws Exception {
    ManagedRegionBroker broker = (ManagedRegionBroker) service.getRegionBroker();
    Map<ObjectName, DestinationView> views = broker.getQueueViews();
    // Names such as a:b and a_b share one MBean, which keeps the first while this map has the last.
    boolean shared = views.size() != broker.getQueueRegion().getDestinationMap().size();
    ManagementContext beans = service.getManagementContext();
    boolean suppresses = beans.getSuppressMBean() != null;
    QueueTable table = new QueueTable(views.size());
    table.text.append("[[\"").append(ATTRIBUTES.replace(" ", "\",\"")).append("\"]");
    for (Map.Entry<ObjectName, DestinationView> each : views.entrySet()) {
      if (!suppresses || beans.getMBeanServer().isRegistered(each.getKey())) {
        QueueView view = (QueueView) each.getValue();
        if (shared && showsAnother(beans, each.getKey(), view)) {
          return null;
        }
        table.addRow(view);
      }
    }
    return table.text.append(']').toString();
  }

  private static boolean showsAnother(ManagementContext beans, ObjectName name, QueueView view) {
    try {
      return !view.getName().equals(beans.getMBeanServer().getAttribute(name, "Name"));
    } catch (JMException comingOrGoing) {
      return false;
    }
  }

  private void addRow(QueueView queue) {
    text.append(",[");
    Formats.addJsonText(text, queue.getName());
    for (long number : numbers(queue)) {
      text.append(',').append(number);
    }
    text.append(',').append(queue.getAverageEnqueueTime());
    for (boolean flag : flags(queue)) {
      text.append(',').append(flag);
    }
    text.append(']');
  }

  private static long[] numbers(QueueView queue) {
    return new long[] {
      queue.getQueueSize(), queue.getInFlightCount(), queue.getConsumerCount(),
      queue.getProducerCount(), queue.getEnqueueCount(), queue.getDispatchCount(),
      queue.getDequeueCount(), queue.getExpiredCount(), queue.getForwardCount(),
      queue.getDuplicateFromStoreCount(), queue.getMemoryUsageByteCount(), queue.getMemoryLimit(),
      queue.getStoreMessageSize(), queue.getTotalBlockedTime(), queue.getMinMessageSize(),
      queue.getAverageMessageSize(), queue.getMaxMessageSize(), queue.getMaxEnqueueTime(),
    };
  }

  private static boolean[] flags(QueueView queue) {
    return new boolean[] {
      queue.isProducerFlowControl(), queue.isDLQ(), queue.isPaused(), queue.isCacheEnabled(),
      queue.isCursorFull(), queue.isPrioritizedMessages(),
    };
  }
}
