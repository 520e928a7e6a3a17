package amqexporter;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.apache.activemq.artemis.api.core.BaseInterceptor;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.postoffice.RoutingStatus;
import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionSendContinuationMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionSendMessage;
import org.apache.activemq.artemis.core.security.SecurityAuth;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.server.ServerConsumer;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.impl.AckReason;
import org.apache.activemq.artemis.core.server.impl.AddressInfo;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerPlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;

/**
 * Counts redeliveries, dead letters, purges, refusals and losses for amq-exporter. It has no
 * settings. Every hook only watches, and runs under the guard.
 */
public final class ArtemisCountersPlugin implements ActiveMQServerPlugin {
  private final Guard guard = new Guard();
  private final QueueLedger ledger = new QueueLedger();
  private final Deliveries deliveries = new Deliveries(ledger);
  private final Routes routes = new Routes(ledger);
  private final Removals removals = new Removals(ledger, routes);
  private final StompWorkers stompWorkers = new StompWorkers(ledger);
  private final Senders senders = new Senders();
  private final List<BaseInterceptor<?>> interceptors = new CopyOnWriteArrayList<>();

  /** No hook says whether a sender waits for an answer, but its packets do. */
  private final class CoreSends implements Interceptor {
    @Override
    public boolean intercept(Packet packet, RemotingConnection connection) {
      if (packet instanceof SessionSendMessage) {
        SessionSendMessage send = (SessionSendMessage) packet;
        guard.run(() ->
            senders.sending(connection, send.getMessage().isDurable(), send.isRequiresResponse()));
      } else if (packet instanceof SessionSendContinuationMessage) {
        guard.run(() -> {
          if (((SessionSendContinuationMessage) packet).isRequiresResponse()) {
            senders.awaitingLarge(connection);
          }
        });
      }
      return true;
    }
  }

  /** The broker creates the plugin from its class name. */
  public ArtemisCountersPlugin() {}

  /** The broker calls this at each start, with new services, and unregisters MBeans at a stop. */
  @Override
  public void registered(ActiveMQServer server) {
    guard.run(() -> {
      ledger.begin(server);
      deliveries.forget();
      ArtemisReport report = new ArtemisReport(server, ledger, guard);
      server.getManagementService().registerInJMX(nameIn(server), report);
      removeInterceptors(server);
      interceptors.add(new CoreSends());
      try {
        interceptors.add(new OpenWireSends(ledger, routes, senders, guard));
      } catch (NoClassDefFoundError absent) {
        // An embedded broker may run without OpenWire.
      }
      interceptors.forEach(server.getRemotingService()::addIncomingInterceptor);
    });
  }

  private void removeInterceptors(ActiveMQServer server) {
    interceptors.forEach(server.getRemotingService()::removeIncomingInterceptor);
    interceptors.clear();
  }

  @Override
  public void unregistered(ActiveMQServer server) {
    guard.run(() -> {
      removeInterceptors(server);
      server.getManagementService().unregisterFromJMX(nameIn(server));
    });
  }

  private static ObjectName nameIn(ActiveMQServer server) throws Exception {
    ObjectName broker =
        server.getManagementService().getObjectNameBuilder().getActiveMQServerObjectName();
    return new ObjectName(broker + ",service=AmqExporter");
  }

  @Override
  public void beforeMessageRoute(
      Message message, RoutingContext context, boolean direct, boolean rejectDuplicates) {
    guard.run(() -> routes.beginning(context));
  }

  @Override
  public void afterMessageRoute(
      Message message,
      RoutingContext context,
      boolean direct,
      boolean rejectDuplicates,
      RoutingStatus result) {
    guard.run(() -> routes.ended(message, context, rejectDuplicates));
  }

  @Override
  public void onMessageRouteException(
      Message message,
      RoutingContext context,
      boolean direct,
      boolean rejectDuplicates,
      Exception refusal) {
    guard.run(() -> routes.refused(message, context));
  }

  @Override
  public void onSendException(
      ServerSession session,
      Transaction transaction,
      Message message,
      boolean direct,
      boolean noAutoCreateQueue,
      Exception refusal) {
    guard.run(() -> routes.sendFailed(message, senders.isUnaware(session, transaction, message)));
  }

  @Override
  public void afterCreateConsumer(ServerConsumer consumer) {
    guard.run(() -> stompWorkers.joined(consumer));
  }

  @Override
  public void beforeCloseConsumer(ServerConsumer consumer, boolean failed) {
    guard.run(() -> stompWorkers.leaving(consumer));
  }

  @Override
  public boolean canAccept(ServerConsumer consumer, MessageReference message) {
    guard.run(() -> deliveries.offered(consumer, message));
    return true;
  }

  @Override
  public void beforeDeliver(ServerConsumer consumer, MessageReference message) {
    guard.run(() -> deliveries.delivering(consumer, message));
  }

  /** Newer brokers call this overload, which the oldest release does not declare. */
  public void messageAcknowledged(
      Transaction transaction, MessageReference message, AckReason reason, ServerConsumer by) {
    messageAcknowledged(message, reason, by);
    if (by != null && transaction != null) {
      guard.run(() -> deliveries.acknowledgedIn(transaction, message));
    }
  }

  @Override
  public void messageAcknowledged(MessageReference message, AckReason reason, ServerConsumer by) {
    guard.run(() -> {
      if (reason == AckReason.KILLED) {
        removals.killed(message);
      } else if (reason == AckReason.NORMAL && by == null) {
        removals.acknowledgedByBroker(message);
      } else if (reason == AckReason.NORMAL) {
        deliveries.acknowledged(message);
        stompWorkers.acknowledged(by);
      }
    });
  }

  @Override
  public void afterDestroyQueue(
      Queue queue,
      SimpleString address,
      SecurityAuth session,
      boolean checkConsumerCount,
      boolean removeConsumers,
      boolean autoDeleteAddress) {
    guard.run(() -> ledger.destroyed(queue));
  }

  @Override
  public void afterRemoveAddress(SimpleString address, AddressInfo removed) {
    guard.run(() -> ledger.topics.remove(address));
  }

  @Override
  public void afterDestroyConnection(RemotingConnection connection) {
    guard.run(() -> senders.disconnected(connection));
  }
}
