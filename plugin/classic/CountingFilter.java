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
  private final Guard guard = new Guard();
  private final Ledger ledger = new Ledger(this);
  private final Sends sends = new Sends(ledger, guard);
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
    guard.run(() -> sends.watchScheduler(next));
  }

  @Override
  public void start() throws Exception {
    guard.run(() -> {
      if (getBrokerService().isUseJmx()) {
        name = new ObjectName(getBrokerService().getBrokerObjectName() + ",service=AmqExporter");
        Report report = new Report(this, ledger, guard);
        getBrokerService().getManagementContext().registerMBean(report, name);
      }
    });
    super.start();
  }

  @Override
  public void stop() throws Exception {
    guard.run(() -> {
      if (name != null) {
        getBrokerService().getManagementContext().unregisterMBean(name);
      }
    });
    super.stop();
  }

  @Override
  public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
    Disposal disposal = disposals.get();
    Sends.Origin origin = disposal == null ? Sends.Origin.SENDER : Sends.Origin.DISPOSAL;
    sends.pass(next, exchange, message, origin);
    if (disposal != null) {
      guard.run(() -> {
        if (!message.isAdvisory()) {
          disposal.kept++;
          disposal.target = message.getDestination().getPhysicalName();
        }
      });
    }
  }

  @Override
  public Destination addDestination(
      ConnectionContext context, ActiveMQDestination destination, boolean createIfTemporary)
      throws Exception {
    Destination added = super.addDestination(context, destination, createIfTemporary);
    guard.run(() -> sends.lookedUp(destination));
    return added;
  }

  @Override
  public void messageExpired(ConnectionContext context, MessageReference message, Subscription at) {
    guard.run(() -> sends.expired(message));
    super.messageExpired(context, message, at);
  }

  @Override
  public void preProcessDispatch(MessageDispatch dispatch) {
    super.preProcessDispatch(dispatch);
    if (ledger.hasWildcards && dispatch.getMessage() != null) {
      guard.run(() -> ledger.dispatched(dispatch));
    }
    if (dispatch.getRedeliveryCounter() > 0 && dispatch.getMessage() != null) {
      guard.run(() -> ledger.dispatchedAgain(dispatch));
    }
  }

  @Override
  public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
    if (ack.isPoisonAck()) {
      poison(exchange, ack);
    } else {
      super.acknowledge(exchange, ack);
    }
    guard.run(() -> ledger.acknowledged(exchange.getConnectionContext(), ack));
  }

  private void poison(ConsumerBrokerExchange exchange, MessageAck ack) throws Exception {
    Disposal outer = disposals.get();
    Disposal disposal = new Disposal(ack.getPoisonCause());
    guard.run(() -> disposal.dequeuedBefore = ledger.dequeued(ack.getConsumerId()));
    disposals.set(disposal);
    try {
      super.acknowledge(exchange, ack);
    } finally {
      disposals.set(outer);
    }
    guard.run(() -> {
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
    guard.run(() -> {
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
      guard.run(() -> ledger.ended(id, false));
      throw failure;
    }
  }

  @Override
  public void commitTransaction(ConnectionContext context, TransactionId id, boolean onePhase)
      throws Exception {
    try {
      super.commitTransaction(context, id, onePhase);
    } catch (Exception failure) {
      guard.run(() -> ledger.ended(id, false));
      throw failure;
    }
    guard.run(() -> ledger.ended(id, true));
  }

  @Override
  public void rollbackTransaction(ConnectionContext context, TransactionId id) throws Exception {
    guard.run(() -> ledger.ended(id, false));
    super.rollbackTransaction(context, id);
  }

  @Override
  public void forgetTransaction(ConnectionContext context, TransactionId id) throws Exception {
    guard.run(() -> ledger.ended(id, false));
    super.forgetTransaction(context, id);
  }

  @Override
  public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    // The broker dispatches a backlog before the call returns.
    guard.run(() -> ledger.joining(info));
    Subscription subscription = null;
    try {
      subscription = super.addConsumer(context, info);
      return subscription;
    } finally {
      Subscription added = subscription;
      guard.run(() -> ledger.joined(info.getConsumerId(), added));
    }
  }

  @Override
  public void removeConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    guard.run(() -> ledger.left(context, info));
    super.removeConsumer(context, info);
  }

  @Override
  public void removeConnection(ConnectionContext context, ConnectionInfo info, Throwable error)
      throws Exception {
    guard.run(() -> ledger.disconnected(info.getConnectionId().getValue()));
    super.removeConnection(context, info, error);
  }

  @Override
  public void removeDestination(
      ConnectionContext context, ActiveMQDestination destination, long timeout) throws Exception {
    super.removeDestination(context, destination, timeout);
    guard.run(() -> ledger.destinations.remove(destination));
  }
}
