package amqexporter;

import javax.management.ObjectName;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.TransactionId;

/**
 * Passes every call on unchanged, with its result or exception, and tells the ledger about it.
 * It names no JMS class, since those differ between 5.x and 6.x.
 */
final class CountingFilter extends BrokerFilter {
  private final Ledger ledger = new Ledger(this);
  private final ThreadLocal<Disposal> disposals = new ThreadLocal<>();
  private ObjectName name;

  /**
   * The broker is giving up on messages in this thread. It keeps one by sending it on, to a DLQ or
   * back for a retry, and that send passes every plugin, whatever their order.
   */
  private static final class Disposal {
    final Throwable cause;
    int kept;
    long dequeuedBefore;
    String target;

    Disposal(Throwable cause) {
      this.cause = cause;
    }

    boolean says(String words) {
      return cause != null && String.valueOf(cause.getMessage()).contains(words);
    }
  }

  CountingFilter(Broker next) {
    super(next);
  }

  @Override
  public void start() throws Exception {
    ledger.safely(() -> {
      if (getBrokerService().isUseJmx()) {
        name = new ObjectName(getBrokerService().getBrokerObjectName() + ",service=AmqExporter");
        getBrokerService().getManagementContext().registerMBean(new Report(this, ledger), name);
      }
    });
    super.start();
  }

  @Override
  public void stop() throws Exception {
    ledger.safely(() -> {
      if (name != null) {
        getBrokerService().getManagementContext().unregisterMBean(name);
      }
    });
    super.stop();
  }

  @Override
  public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
    Disposal disposal = disposals.get();
    // The broker changes a composite destination to its first part, whichever then refuses.
    ActiveMQDestination destination = message.getDestination();
    try {
      super.send(exchange, message);
    } catch (Exception refusal) {
      if (disposal == null) {
        ledger.safely(() -> refused(destination, message));
      }
      throw refusal;
    }
    if (disposal != null) {
      ledger.safely(() -> {
        if (!message.isAdvisory()) {
          disposal.kept++;
          disposal.target = message.getDestination().getPhysicalName();
        }
      });
    }
  }

  private void refused(ActiveMQDestination destination, Message message) {
    Counts counts = ledger.of(destination);
    counts.refused.incrementAndGet();
    // In a transaction, the commit fails instead.
    boolean commitFails =
        message.isInTransaction() && getBrokerService().isRollbackOnlyOnAsyncException();
    if (!message.isResponseRequired() && !commitFails) {
      counts.lostRefused.incrementAndGet();
    }
  }

  @Override
  public void preProcessDispatch(MessageDispatch dispatch) {
    super.preProcessDispatch(dispatch);
    if (ledger.hasWildcards && dispatch.getMessage() != null) {
      ledger.safely(() -> ledger.dispatched(dispatch));
    }
    if (dispatch.getRedeliveryCounter() > 0 && dispatch.getMessage() != null) {
      ledger.safely(() -> ledger.dispatchedAgain(dispatch));
    }
  }

  @Override
  public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
    if (ack.isPoisonAck()) {
      poison(exchange, ack);
    } else {
      super.acknowledge(exchange, ack);
    }
    ledger.safely(() -> ledger.acknowledged(exchange.getConnectionContext(), ack));
  }

  private void poison(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
    Disposal outer = disposals.get();
    Disposal disposal = new Disposal(ack.getPoisonCause());
    ledger.safely(() -> disposal.dequeuedBefore = ledger.dequeued(ack.getConsumerId()));
    disposals.set(disposal);
    try {
      super.acknowledge(exchange, ack);
    } finally {
      disposals.set(outer);
    }
    ledger.safely(() -> {
      // A client also poisons a second copy of a message that it has had.
      if (!disposal.says("uplicate delivery")) {
        // After a failover the broker can ignore an acknowledgement, and keep the message.
        long taken = ledger.dequeued(ack.getConsumerId()) - disposal.dequeuedBefore;
        long lost = Math.max(Math.min(ack.getMessageCount(), taken) - disposal.kept, 0);
        ledger.of(ack.getDestination()).lostFailed.addAndGet(lost);
      }
    });
  }

  @Override
  public boolean sendToDeadLetterQueue(
      ConnectionContext context, MessageReference message, Subscription from, Throwable cause) {
    Disposal outer = disposals.get();
    Disposal disposal = new Disposal(cause);
    disposals.set(disposal);
    boolean sent;
    try {
      sent = super.sendToDeadLetterQueue(context, message, from, cause);
    } finally {
      disposals.set(outer);
    }
    boolean kept = sent || disposal.kept > 0;
    if (kept && outer != null && outer.cause == cause) {
      outer.kept++;
    }
    ledger.safely(() -> {
      Destination source = (Destination) message.getRegionDestination();
      if (sent) {
        ledger.deadLettered(
            source.getActiveMQDestination(), message.getMessageId(), disposal.target);
      } else if (!kept && from == null && disposal.says("Message discarded")) {
        ledger.of(source.getActiveMQDestination()).lostTempFull.incrementAndGet();
      }
    });
    return sent;
  }

  @Override
  public int prepareTransaction(ConnectionContext context, TransactionId id) throws Exception {
    try {
      return super.prepareTransaction(context, id);
    } catch (Exception failure) {
      ledger.safely(() -> ledger.ended(id, false));
      throw failure;
    }
  }

  @Override
  public void commitTransaction(ConnectionContext context, TransactionId id, boolean onePhase)
      throws Exception {
    try {
      super.commitTransaction(context, id, onePhase);
    } catch (Exception failure) {
      ledger.safely(() -> ledger.ended(id, false));
      throw failure;
    }
    ledger.safely(() -> ledger.ended(id, true));
  }

  @Override
  public void rollbackTransaction(ConnectionContext context, TransactionId id) throws Exception {
    ledger.safely(() -> ledger.ended(id, false));
    super.rollbackTransaction(context, id);
  }

  @Override
  public void forgetTransaction(ConnectionContext context, TransactionId id) throws Exception {
    ledger.safely(() -> ledger.ended(id, false));
    super.forgetTransaction(context, id);
  }

  @Override
  public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    Subscription subscription = super.addConsumer(context, info);
    if (subscription != null) {
      ledger.safely(() -> ledger.joined(info.getConsumerId(), subscription));
    }
    return subscription;
  }

  @Override
  public void removeConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    ledger.safely(() -> ledger.left(context, info));
    super.removeConsumer(context, info);
  }

  @Override
  public void removeConnection(ConnectionContext context, ConnectionInfo info, Throwable error)
      throws Exception {
    ledger.safely(() -> ledger.disconnected(info.getConnectionId().getValue()));
    super.removeConnection(context, info, error);
  }

  @Override
  public void removeDestination(
      ConnectionContext context, ActiveMQDestination destination, long timeout) throws Exception {
    super.removeDestination(context, destination, timeout);
    ledger.safely(() -> ledger.destinations.remove(destination));
  }
}
