package amqexporter;

import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.transaction.Transaction;

/**
 * Counts redeliveries: each rise of a message's delivery count above 1, and each AMQP release
 * after which the message returns to a consumer that has had it. A healthy consumer that closes
 * releases its whole prefetch buffer, and its link can stay open until it has acknowledged.
 *
 * <p>The broker takes the count down again for a message that only passed through a client's
 * buffer, so such a message comes with a count that has been seen, and is not counted again.
 */
final class Deliveries {
  private final QueueLedger ledger;
  private final RecentRetries retries = new RecentRetries();
  private volatile boolean seesTransactions;

  Deliveries(QueueLedger ledger) {
    this.ledger = ledger;
  }

  void forget() {
    retries.clear();
  }

  /**
   * A release leaves the delivery count as it was. But the message still names its last consumer,
   * which a rollback or a close would have cleared. A queue offers one message at a time.
   */
  void offered(ServerConsumer consumer, MessageReference message) {
    if (message.hasConsumerId() && isConsuming(consumer, message)) {
      ledger.of(message.getQueue()).released = message.getMessageID();
    }
  }

  void delivering(ServerConsumer consumer, MessageReference message) {
    QueueLedger.Entry known = ledger.find(message.getQueue());
    boolean released = known != null && known.released == message.getMessageID();
    if (!(released || message.getDeliveryCount() > 1) || !isConsuming(consumer, message)) {
      return;
    }
    QueueLedger.Entry entry = ledger.of(message.getQueue());
    if (released) {
      entry.released = QueueLedger.NO_MESSAGE;
    } else if (!seesTransactions) {
      // The oldest brokers do not show transactions, so the first rollback must tell.
      entry.releasesUnseen = true;
    }
    boolean isRetry =
        !entry.releasesUnseen && retries.returnsTo(consumer.sequentialID(), message) && released;
    retries.record(message, isRetry, entry.counts);
  }

  /** An OpenWire client replays a rollback by itself, which shows at its next acknowledgement. */
  void acknowledged(MessageReference message) {
    if (message.getDeliveryCount() > 1) {
      retries.record(message, false, ledger.of(message.getQueue()).counts);
    }
  }

  /** The AMQP classes are named and not linked, because a broker may run without them. */
  void acknowledgedIn(Transaction transaction, MessageReference message) {
    if (!seesTransactions) {
      seesTransactions = true;
    }
    boolean isAmqp = transaction.getClass().getName().endsWith(".ProtonTransactionImpl");
    Queue queue = message.getQueue();
    QueueLedger.Entry entry = isAmqp ? ledger.of(queue) : ledger.find(queue);
    if (entry != null && entry.releasesUnseen != isAmqp) {
      entry.releasesUnseen = isAmqp;
    }
  }

  /** A non-destructive queue gives each message to every consumer by design. */
  private static boolean isConsuming(ServerConsumer consumer, MessageReference message) {
    return !consumer.isBrowseOnly() && !message.getQueue().isNonDestructive();
  }
}
