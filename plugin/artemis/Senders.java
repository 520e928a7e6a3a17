package amqexporter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;

/**
 * The connections that send without asking for an answer, and so never hear of a refusal. A Core
 * or OpenWire client has one such setting for durable messages and one for the others.
 *
 * <p>A connection's sessions can differ, since a transacted one never waits. A refusal does not say
 * which packet it is for, so a connection that has once been answered is taken to hear of all.
 */
final class Senders {
  private final Map<RemotingConnection, Boolean> durable = new ConcurrentHashMap<>();
  private final Map<RemotingConnection, Boolean> nonDurable = new ConcurrentHashMap<>();
  private final Map<RemotingConnection, Boolean> large = new ConcurrentHashMap<>();

  void sending(RemotingConnection connection, boolean isDurable, boolean isTold) {
    note(isDurable ? durable : nonDurable, connection, isTold);
  }

  /** The packet that ends a large Core message does not say whether that is durable. */
  void awaitingLarge(RemotingConnection connection) {
    note(large, connection, true);
  }

  private void note(
      Map<RemotingConnection, Boolean> everTold, RemotingConnection connection, boolean isTold) {
    Boolean before = everTold.get(connection);
    if (before == null || isTold && !before) {
      everTold.merge(connection, isTold, Boolean::logicalOr);
      // Another thread may have ended the connection meanwhile.
      if (connection.isDestroyed()) {
        disconnected(connection);
      }
    }
  }

  /** A refusal in a transaction makes its commit fail. */
  boolean isUnaware(ServerSession session, Transaction transaction, Message message) {
    boolean commitFails =
        transaction != null && transaction.getState() == Transaction.State.ROLLBACK_ONLY;
    Map<RemotingConnection, Boolean> everTold = message.isDurable() ? durable : nonDurable;
    RemotingConnection connection = session.getRemotingConnection();
    boolean mayWait = message.isLargeMessage() && large.containsKey(connection);
    return !commitFails && !mayWait && Boolean.FALSE.equals(everTold.get(connection));
  }

  void disconnected(RemotingConnection connection) {
    durable.remove(connection);
    nonDurable.remove(connection);
    large.remove(connection);
  }
}
