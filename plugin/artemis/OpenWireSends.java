package amqexporter;

import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.paging.PagingStore;
import org.apache.activemq.artemis.core.protocol.openwire.OpenWireInterceptor;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.Message;

/**
 * The broker refuses an OpenWire send to a full address before it calls any hook, and tells only a
 * sender that waits for an answer. This sees each send just before, in the same thread.
 */
final class OpenWireSends implements OpenWireInterceptor {
  private final QueueLedger ledger;
  private final Routes routes;
  private final Senders senders;
  private final Guard guard;

  OpenWireSends(QueueLedger ledger, Routes routes, Senders senders, Guard guard) {
    this.ledger = ledger;
    this.routes = routes;
    this.senders = senders;
    this.guard = guard;
  }

  @Override
  public boolean intercept(Command command, RemotingConnection connection) {
    if (command instanceof Message) {
      guard.run(() -> sending((Message) command, connection));
    }
    return true;
  }

  private void sending(Message message, RemotingConnection connection) throws Exception {
    // A refusal in a transaction makes its commit fail.
    boolean isTold = message.isResponseRequired() || message.isInTransaction();
    senders.sending(connection, message.isPersistent(), isTold);
    SimpleString address = new SimpleString(message.getDestination().getPhysicalName());
    // To ask for the store of an address that does not exist would create it.
    if (ledger.server.getAddressInfo(address) == null) {
      return;
    }
    PagingStore store = ledger.server.getPagingManager().getPageStore(address);
    AddressFullMessagePolicy policy = store == null ? null : store.getAddressFullMessagePolicy();
    if (policy == AddressFullMessagePolicy.FAIL && store.isFull()) {
      routes.refusedUnrouted(address, !isTold);
    }
  }
}
