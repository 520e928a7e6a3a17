package amqexporter;

import java.util.List;
import javax.management.Attribute;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Every queue's attributes as one JSON text, for a small part of what Jolokia would spend on them.
 * They come from the queues' own MBeans, so they are what Jolokia would have given.
 */
final class QueueTable {
  // QueueSize comes before EnqueueCount, so that a message between the two cannot pass for old.
  private static final String[] ATTRIBUTES = {
    "Name", "QueueSize", "InFlightCount", "ConsumerCount", "ProducerCount", "EnqueueCount",
    "DispatchCount", "DequeueCount", "ExpiredCount", "ForwardCount", "MemoryUsageByteCount",
    "MemoryLimit", "StoreMessageSize", "ProducerFlowControl", "TotalBlockedTime", "MinMessageSize",
    "AverageMessageSize", "AverageEnqueueTime", "MaxEnqueueTime", "DLQ", "Paused", "CacheEnabled",
    "CursorFull", "MaxMessageSize", "PrioritizedMessages", "DuplicateFromStoreCount",
  };

  private final StringBuilder text = new StringBuilder();

  static String of(MBeanServer server, ObjectName[] queues) throws JMException {
    QueueTable table = new QueueTable();
    table.text.append("[[\"").append(String.join("\",\"", ATTRIBUTES)).append("\"]");
    for (ObjectName queue : queues) {
      try {
        table.addRow(server.getAttributes(queue, ATTRIBUTES).asList());
      } catch (InstanceNotFoundException deleted) {
        continue;
      }
    }
    return table.text.append(']').toString();
  }

  /** A getter that threw is missing from the list. */
  private void addRow(List<Attribute> found) {
    int next = 0;
    text.append(",[");
    for (String name : ATTRIBUTES) {
      boolean given = next < found.size() && found.get(next).getName().equals(name);
      addValue(given ? found.get(next++).getValue() : null);
      text.append(',');
    }
    text.setCharAt(text.length() - 1, ']');
  }

  private void addValue(Object value) {
    if (value instanceof Long) {
      text.append((long) value);
    } else if (value instanceof String) {
      addText((String) value);
    } else {
      text.append(value instanceof Double && !Double.isFinite((double) value) ? null : value);
    }
  }

  private void addText(String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char each = value.charAt(i);
      if (each < ' ' || each == '"' || each == '\\') {
        text.append(String.format("\\u%04x", (int) each));
      } else {
        text.append(each);
      }
    }
    text.append('"');
  }
}
