package amqexporter;

import java.util.Map;
import org.apache.activemq.artemis.api.core.management.AddressControl;
import org.apache.activemq.artemis.api.core.management.QueueControl;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.management.ManagementService;

/** The ledger and the tables as text. Only JMX threads run this. */
public final class ArtemisReport implements ArtemisReportMBean {
  // MessageCount comes before MessagesAdded, so that a message between the two cannot pass for old.
  private static final String OF_QUEUES =
      "Name Address RoutingType ID MessageCount DeliveringCount ScheduledCount ConsumerCount "
          + "MessagesAdded MessagesAcknowledged MessagesExpired MessagesKilled AcknowledgeAttempts "
          + "PersistentSize Temporary InternalQueue DeadLetterAddress ExpiryAddress";
  private static final String OF_ADDRESSES =
      "Address RoutedMessageCount UnRoutedMessageCount RoutingTypes AddressSize "
          + "AddressLimitPercent Paging NumberOfPages NumberOfBytesPerPage Temporary";

  private final ManagementService management;
  private final QueueLedger ledger;
  private final Guard guard;

  ArtemisReport(ActiveMQServer server, QueueLedger ledger, Guard guard) {
    management = server.getManagementService();
    this.ledger = ledger;
    this.guard = guard;
  }

  @Override
  public long getErrors() {
    return guard.errors();
  }

  @Override
  public String getQueues() throws Exception {
    return ControlTable.of(management, QueueControl.class, OF_QUEUES, queue -> true);
  }

  /** The getters of an address that has just been deleted would make its paging store again. */
  @Override
  public String getAddresses() throws Exception {
    return ControlTable.of(management, AddressControl.class, OF_ADDRESSES, address ->
        management.getResource(ResourceNames.ADDRESS + address.getAddress()) != null);
  }

  @Override
  public String getDestinations() {
    ledger.forgetWhatHasGone();
    StringBuilder text = new StringBuilder();
    ledger.forEach((queue, entry) -> {
      if (!queue.isTemporary()) {
        Formats.addLine(text, true, queue.getName().toString(), figures(queue, entry));
      }
    });
    ledger.topics.forEach((address, counts) ->
        Formats.addLine(text, false, address.toString(), counts.figures()));
    return text.toString();
  }

  private static Map<String, Long> figures(Queue queue, QueueLedger.Entry entry) {
    entry.updateCompleted(queue);
    Map<String, Long> figures = entry.counts.figures();
    figures.put("moved", entry.moved.get());
    return figures;
  }
}
