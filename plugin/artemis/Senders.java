package amqexporter;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;

/**
 * The connections that send without asking for an answer, and so never hear of a refusal. A Core
 * or OpenWire client has one such setting for durable messages and one for the others.
 */
final class Senders {
  private final Set<RemotingConnection> durable = ConcurrentHashMap.newKeySet();
  private final Set<RemotingConnection> nonDurable = ConcurrentHashMap.newKeySet();

  void sending(RemotingConnection connection, boolean isDurable, boolean waits) {
    Set<RemotingConnection> unanswered = isDurable ? durable : nonDurable;
    if (waits) {
      unanswered.remove(connection);
    } else if (!unanswered.contains(connection)) {
      unanswered.add(connection);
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
    Set<RemotingConnection> unanswered = message.isDurable() ? durable : nonDurable;
    return !commitFails && unanswered.contains(session.getRemotingConnection());
  }

  void disconnected(RemotingConnection connection) {
    durable.remove(connection);
    nonDurable.remove(connection);
  }
}
