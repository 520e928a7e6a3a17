package amqexporter;

import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerInfo;

/**
 * Redeliveries inside one client's consumer, worked out from its acknowledgements.
 *
 * <p>A message that fails is owed another delivery, which counts when that delivery ends. What is
 * still owed when the consumer goes is forgotten, because the broker then dispatches it again.
 * Each method returns the number of redeliveries that it has proved.
 */
final class Consumer {
  final ConsumerInfo info;
  /** Null until the broker has added the consumer. */
  volatile Subscription subscription;
  final boolean spansQueues;
  private int owed;
  private int redispatched;
  private boolean rollsBack;
  volatile boolean hasCompleted;

  Consumer(ConsumerInfo info) {
    this.info = info;
    ActiveMQDestination source = info.getDestination();
    spansQueues = source.isQueue() && (source.isPattern() || source.isComposite());
  }

  synchronized void dispatchedAgain() {
    redispatched++;
  }

  synchronized int acknowledged(int messages) {
    redispatched -= Math.min(messages, redispatched);
    return settle(messages);
  }

  synchronized void rolledBack(int messages) {
    rollsBack = true;
    owed += messages;
  }

  /** Clients before 5.17.3 report a message's second failure and not its first. */
  synchronized int failed(int messages, boolean silentAtFirst) {
    if (rollsBack) {
      return 0; // The transaction has already told.
    }
    int proved = owed == 0 && redispatched == 0 && silentAtFirst ? messages : settle(messages);
    owed += messages;
    return proved;
  }

  synchronized int gaveUp(int messages) {
    int proved = acknowledged(messages);
    return rollsBack ? 0 : proved;
  }

  private int settle(int messages) {
    int settled = Math.min(messages, owed);
    owed -= settled;
    return settled;
  }
}
