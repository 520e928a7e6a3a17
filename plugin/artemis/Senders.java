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

  void sending(RemotingConnection connection, boolean isDurable, boolean isTold) {
    Map<RemotingConnection, Boolean> everTold = isDurable ? durable : nonDurable;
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
    return !commitFails && Boolean.FALSE.equals(everTold.get(session.getRemotingConnection()));
  }

  void disconnected(RemotingConnection connection) {
    durable.remove(connection);
    nonDurable.remove(connection);
  }
}
