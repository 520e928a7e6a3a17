package amqexporter;

import java.util.Map;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;

/** The ledger and the tables as text. Only JMX threads run this. */
public final class ArtemisReport implements ArtemisReportMBean {
  private final Tables tables;
  private final QueueLedger ledger;
  private final Guard guard;
  private final Deadlocks deadlocks = new Deadlocks();

  ArtemisReport(ActiveMQServer server, QueueLedger ledger, Guard guard) {
    tables = new Tables(server);
    this.ledger = ledger;
    this.guard = guard;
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
    return tables.queues();
  }

  @Override
  public String getAddresses() throws Exception {
    return tables.addresses();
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
