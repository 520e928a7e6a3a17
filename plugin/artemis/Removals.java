package amqexporter;

import java.util.List;
import org.apache.activemq.artemis.core.server.MessageReference;

/** Tells apart the ways in which a message leaves its queue with no consumer completing it. */
final class Removals {
  private final QueueLedger ledger;
  private final Routes routes;

  Removals(QueueLedger ledger, Routes routes) {
    this.ledger = ledger;
    this.routes = routes;
  }

  /** The broker gives one reason for a dead letter, a failure with no DLQ, and a purge. */
  void killed(MessageReference message) {
    Counts counts = ledger.of(message.getQueue()).counts;
    Routes.Copy copy = routes.takeCopyOf(message);
    if (copy != null && !copy.isLost) {
      counts.deadLetter(List.copyOf(copy.targets));
    } else if (copy != null || isGivenUp(message)) {
      counts.lostFailed.incrementAndGet();
    } else if (!Callers.includeMirror()) {
      // A mirror's target is not told which of the three it was.
      counts.purged.incrementAndGet();
    }
  }

  /** A bridge acknowledges what it was delivered, and an operator what was still waiting. */
  void acknowledgedByBroker(MessageReference message) {
    boolean waited =
        !message.isInDelivery() || message.getScheduledDeliveryTime() > System.currentTimeMillis();
    if (waited && !Callers.includeMirror()) {
      ledger.of(message.getQueue()).moved.incrementAndGet();
    }
  }

  /** A message that is purged while it awaits its next try still counts as in delivery. */
  private static boolean isGivenUp(MessageReference message) {
    return message.isInDelivery() && Callers.include("sendToDeadLetterAddress");
  }
}
