package amqexporter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;

/**
 * A STOMP client never says which messages it has seen, so when it leaves, the broker takes some
 * for failed. They count only if it has completed none, since to take one and leave is healthy.
 */
final class StompWorkers {
  private final QueueLedger ledger;
  private final Map<ServerConsumer, Boolean> hasCompleted = new ConcurrentHashMap<>();

  StompWorkers(QueueLedger ledger) {
    this.ledger = ledger;
  }

  void joined(ServerConsumer consumer) {
    ServerSession session = ledger.server.getSessionByID(consumer.getSessionID());
    RemotingConnection connection = session == null ? null : session.getRemotingConnection();
    if (connection != null && "STOMP".equals(connection.getProtocolName())) {
      hasCompleted.put(consumer, false);
    }
  }

  /** When the client leaves, the broker acknowledges a message for it and rolls that back. */
  void acknowledged(ServerConsumer consumer) {
    Boolean before = hasCompleted.get(consumer);
    if (before == null) {
      countWhatComesBack(consumer);
    } else if (!before && !Callers.include("cancelRefs")) {
      hasCompleted.replace(consumer, true);
      ledger.of(consumer.getQueue()).counts.handedBack = true;
    }
  }

  void leaving(ServerConsumer consumer) {
    if (Boolean.FALSE.equals(hasCompleted.remove(consumer))) {
      countWhatComesBack(consumer);
    }
  }

  private void countWhatComesBack(ServerConsumer consumer) {
    QueueLedger.Entry entry = ledger.find(consumer.getQueue());
    if (entry != null && entry.counts.handedBack) {
      entry.counts.handedBack = false;
    }
  }
}
