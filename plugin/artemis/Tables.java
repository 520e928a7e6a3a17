package amqexporter;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.management.AddressControl;
import org.apache.activemq.artemis.api.core.management.QueueControl;
import org.apache.activemq.artemis.api.core.management.ResourceNames;
import org.apache.activemq.artemis.core.paging.PagingStore;
import org.apache.activemq.artemis.core.postoffice.impl.LocalQueueBinding;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.impl.AddressInfo;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/**
 * What the MBeans of all queues and addresses would say. It asks the objects behind them, because
 * an MBean's getter also waits for the journal, which costs many times as much as the answer.
 */
final class Tables {
  // MessageCount comes before MessagesAdded, so that a message between the two cannot pass for old.
  private static final String OF_QUEUES =
      "Name Address RoutingType ID MessageCount DeliveringCount ScheduledCount ConsumerCount "
          + "MessagesAdded MessagesAcknowledged MessagesExpired MessagesKilled AcknowledgeAttempts "
          + "PersistentSize Temporary InternalQueue";
  private static final Method LIMIT_PERCENT =
      Getters.find(PagingStore.class, "AddressLimitPercent");
  private static final Method BLOCKED = Getters.find(PagingStore.class, "BlockedViaManagement");
  private static final Method PAGES = Getters.find(PagingStore.class, "NumberOfPages");
  private static final Method HAS_PAGES =
      Objects.requireNonNullElse(
          Getters.find(PagingStore.class, "StorePaging"),
          Getters.find(PagingStore.class, "Paging"));

  private final ActiveMQServer server;

  Tables(ActiveMQServer server) {
    this.server = server;
  }

  String queues() throws Exception {
    List<Queue> queues =
        server.getPostOffice().getAllBindings()
            .filter(binding -> binding instanceof LocalQueueBinding)
            .map(binding -> ((LocalQueueBinding) binding).getQueue())
            .filter(queue -> hasMBean(ResourceNames.QUEUE, queue.getName()))
            .collect(Collectors.toList());
    return new Table<Queue>(QueueControl.class)
        .withOwn(Queue.class, OF_QUEUES)
        .with("DeadLetterAddress", queue -> settingsOf(queue).getDeadLetterAddress())
        .with("ExpiryAddress", queue -> settingsOf(queue).getExpiryAddress())
        .of(queues);
  }

  String addresses() throws Exception {
    List<AddressInfo> addresses = new ArrayList<>();
    for (SimpleString name : server.getPostOffice().getAddresses()) {
      AddressInfo address = server.getAddressInfo(name);
      if (address != null && hasMBean(ResourceNames.ADDRESS, name)) {
        addresses.add(address);
      }
    }
    return new Table<AddressInfo>(AddressControl.class)
        .with("Address", AddressInfo::getName)
        .withOwn(AddressInfo.class, "RoutedMessageCount UnRoutedMessageCount")
        .withOwn(AddressInfo.class, "RoutingTypes Temporary")
        .with("AddressSize", ofStore(PagingStore::getAddressSize, 0))
        .with("AddressLimitPercent", ofStore(store -> LIMIT_PERCENT.invoke(store), 0))
        .with("Paging", ofStore(PagingStore::isPaging, false))
        .with("BlockedViaManagement", ofStore(store -> BLOCKED.invoke(store), false))
        .with("NumberOfPages", ofStore(Tables::pagesOf, 0))
        .with("NumberOfBytesPerPage", ofStore(PagingStore::getPageSizeBytes, 0))
        .of(addresses);
  }

  /** To ask for the store of an address that has just been deleted would make it again. */
  private Table.Column<AddressInfo> ofStore(Table.Column<PagingStore> column, Object otherwise) {
    return address -> {
      boolean exists = server.getAddressInfo(address.getName()) != null;
      PagingStore store = exists ? server.getPagingManager().getPageStore(address.getName()) : null;
      return store == null ? otherwise : column.of(store);
    };
  }

  private static Object pagesOf(PagingStore store) throws ReflectiveOperationException {
    return (Boolean) HAS_PAGES.invoke(store) ? PAGES.invoke(store) : 0;
  }

  private AddressSettings settingsOf(Queue queue) {
    return server.getAddressSettingsRepository().getMatch(queue.getAddress().toString());
  }

  private boolean hasMBean(String kind, SimpleString name) {
    return server.getManagementService().getResource(kind + name) != null;
  }
}
