package amqexporter;

import java.lang.reflect.Field;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.scheduler.SchedulerBroker;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;

/** Counts the sends that a destination refuses, and the messages that reach a queue expired. */
final class Sends {
  private final Ledger ledger;
  private final Guard guard;
  private final ThreadLocal<Send> current = new ThreadLocal<>();

  /** When a dead letter or a retry is refused, the loss is its source's, if there is one. */
  enum Origin { SENDER, SCHEDULER, DISPOSAL }

  private static final class Send {
    final Message message;
    final ActiveMQDestination destination;
    ActiveMQDestination target;

    Send(Message message) {
      this.message = message;
      destination = message.getDestination();
      target = destination;
    }
  }

  /** The scheduler stands below every plugin, and destroys a message that is refused when due. */
  private final class BelowScheduler extends BrokerFilter {
    BelowScheduler(Broker next) {
      super(next);
    }

    @Override
    public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
      if (current.get() == null) {
        pass(next, exchange, message, Origin.SCHEDULER);
      } else {
        super.send(exchange, message);
      }
    }
  }

  Sends(Ledger ledger, Guard guard) {
    this.ledger = ledger;
    this.guard = guard;
  }

  /** Puts a filter below the scheduler, which no setting can. Must run before the start. */
  void watchScheduler(Broker chain) throws ReflectiveOperationException {
    SchedulerBroker scheduler = (SchedulerBroker) chain.getAdaptor(SchedulerBroker.class);
    if (scheduler != null) {
      Field next = BrokerFilter.class.getDeclaredField("next");
      next.setAccessible(true);
      next.set(scheduler, new BelowScheduler(scheduler.getNext()));
    }
  }

  void pass(Broker next, ProducerBrokerExchange exchange, Message message, Origin origin)
      throws Exception {
    Send outer = current.get();
    Send send = new Send(message);
    current.set(send);
    try {
      next.send(exchange, message);
    } catch (Exception refusal) {
      guard.run(() -> {
        // The broker clears the region once a forward has succeeded. A refusal after that is the
        // composite's own.
        boolean isForwarding = exchange.getRegion() != null;
        Counts counts = ledger.of(isForwarding ? send.target : send.destination);
        counts.refused.incrementAndGet();
        boolean isUnheard =
            origin == Origin.SENDER && isUnaware(next, exchange.getConnectionContext(), message);
        if (isUnheard || origin == Origin.SCHEDULER) {
          counts.lostRefused.incrementAndGet();
        }
      });
      throw refusal;
    } finally {
      current.set(outer);
    }
  }

  /** The broker looks up each target of a composite just before it sends to that target. */
  void lookedUp(ActiveMQDestination destination) {
    Send send = current.get();
    if (send != null && !AdvisorySupport.isAdvisoryTopic(destination)) {
      send.target = destination;
    }
  }

  /** Counts a message that reaches a queue expired. A topic counts those by itself. */
  void expired(MessageReference message) {
    Send send = current.get();
    if (send != null && message.getMessageId().equals(send.message.getMessageId())) {
      ActiveMQDestination at =
          ((Destination) message.getRegionDestination()).getActiveMQDestination();
      if (at.isQueue()) {
        ledger.of(at).expiredOnArrival.incrementAndGet();
      }
    }
  }

  /** False for an operator's move, which has no connection and leaves the message in place. */
  private static boolean isUnaware(Broker broker, ConnectionContext from, Message message) {
    boolean commitFails =
        message.isInTransaction() && broker.getBrokerService().isRollbackOnlyOnAsyncException();
    return from.getConnection() != null && !message.isResponseRequired() && !commitFails;
  }
}
