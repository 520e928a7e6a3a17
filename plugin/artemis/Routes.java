package amqexporter;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.paging.PagingStore;
import org.apache.activemq.artemis.core.postoffice.Bindings;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.postoffice.impl.DivertBinding;
import org.apache.activemq.artemis.core.server.MessageReference;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.RouteContextList;
import org.apache.activemq.artemis.core.server.RoutingContext;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;

/** Watches messages on their way into queues, for drops, refusals and dead letters' targets. */
final class Routes {
  // From 2.28, which brought page limits.
  private static final Method IS_PAGE_FULL = Getters.find(PagingStore.class, "PageFull");
  // From 2.56. The flag covers a full disk too, but not page limits.
  private static final Method IS_DROPPED = Getters.find(Message.class, "Dropped");

  private final QueueLedger ledger;
  private final ThreadLocal<Latest> latest = ThreadLocal.withInitial(Latest::new);

  /** What one thread routed last, for the hook that follows. It holds no message and no queue. */
  private static final class Latest {
    boolean wasFull;
    Copy copy;
    long refused = QueueLedger.NO_MESSAGE;
    long refusedCopyOf = QueueLedger.NO_MESSAGE;
    List<Counts> refusedBy;
  }

  /** Where the broker's copy of a message went. */
  static final class Copy {
    final Set<String> targets = new HashSet<>();
    boolean isLost;
    private final long original;
    private boolean isByDivert;

    Copy(long original) {
      this.original = original;
    }
  }

  Routes(QueueLedger ledger) {
    this.ledger = ledger;
  }

  void beginning(RoutingContext context) throws Exception {
    latest.get().wasFull = drops(context, true);
  }

  void ended(Message message, RoutingContext context, boolean rejectDuplicates) throws Exception {
    if (message.getRefCount() == 0 && wasDropped(message, context)) {
      queuesOf(context).forEach(queue -> ledger.of(queue).counts.lostAddressFull.incrementAndGet());
    }
    // A dead letter is routed in a transaction, and so is a divert's copy of it.
    long original = context.getTransaction() == null ? QueueLedger.NO_MESSAGE : originalOf(message);
    if (original != QueueLedger.NO_MESSAGE) {
      // A divert's copy is always checked for duplicates, and a dead letter never is.
      copied(original, message, context, rejectDuplicates);
    }
  }

  /** Diverts route their copies of a message first, each in a context of its own. */
  private void copied(long original, Message message, RoutingContext context, boolean isByDivert)
      throws Exception {
    Latest route = latest.get();
    Copy earlier = route.copy;
    Copy copy = new Copy(original);
    if (earlier != null
        && (earlier.original == message.getMessageID()
            || isByDivert && earlier.original == original)) {
      earlier.targets.stream().limit(Counts.MOST_TARGETS).forEach(copy.targets::add);
    }
    queuesOf(context).forEach(queue -> copy.targets.add(queue.getName().toString()));
    // A transformer or a chain of diverts can hide where a copy went.
    copy.isLost =
        !isByDivert && copy.targets.isEmpty() && !hasDivert(message.getAddressSimpleString());
    copy.isByDivert = isByDivert;
    route.copy = copy;
  }

  /** The copy that this thread has just made, or null if it made none. */
  Copy takeCopyOf(MessageReference original) {
    Latest route = latest.get();
    Copy copy = route.copy;
    route.copy = null;
    boolean isIts = copy != null && !copy.isByDivert && copy.original == original.getMessageID();
    return isIts ? copy : null;
  }

  private static long originalOf(Message message) {
    Object original = message.getBrokerProperty(Message.HDR_ORIG_MESSAGE_ID);
    return original instanceof Long ? (Long) original : QueueLedger.NO_MESSAGE;
  }

  private boolean hasDivert(SimpleString address) throws Exception {
    Bindings bound = ledger.server.getPostOffice().lookupBindingsForAddress(address);
    return bound != null && bound.getBindings().stream().anyMatch(DivertBinding.class::isInstance);
  }

  void refused(Message message, RoutingContext context) {
    Latest route = latest.get();
    route.refused = message.getMessageID();
    route.refusedCopyOf = originalOf(message);
    route.refusedBy = refuse(queuesOf(context));
  }

  void sendFailed(Message message, boolean isLost) throws Exception {
    Latest route = latest.get();
    List<Counts> refusedBy = route.refusedBy;
    route.refusedBy = null;
    // A divert's target refuses a copy, and that fails the whole send.
    long id = message.getMessageID();
    if (refusedBy == null || route.refused != id && route.refusedCopyOf != id) {
      refusedUnrouted(message.getAddressSimpleString(), isLost);
    } else if (isLost) {
      refusedBy.forEach(counts -> counts.lostRefused.incrementAndGet());
    }
  }

  /** A send that was refused before it was routed counts only if its address has one queue. */
  void refusedUnrouted(SimpleString address, boolean isLost) throws Exception {
    for (Counts counts : refuse(onlyQueueOf(address))) {
      counts.lostRefused.addAndGet(isLost ? 1 : 0);
    }
  }

  private List<Queue> onlyQueueOf(SimpleString address) throws Exception {
    Bindings bound =
        address == null ? null : ledger.server.getPostOffice().lookupBindingsForAddress(address);
    Object[] all = bound == null ? new Object[0] : bound.getBindings().toArray();
    boolean isOneQueue = all.length == 1 && all[0] instanceof QueueBinding;
    return isOneQueue ? List.of(((QueueBinding) all[0]).getQueue()) : List.of();
  }

  private List<Counts> refuse(List<Queue> queues) {
    List<Counts> all = new ArrayList<>();
    for (Queue queue : queues) {
      Counts counts = ledger.of(queue).counts;
      counts.refused.incrementAndGet();
      all.add(counts);
    }
    return all;
  }

  /**
   * For a message that no queue holds in memory. The broker checks the address between our two
   * checks. A page limit counts only at the first, since this message may be the one to reach it.
   */
  private boolean wasDropped(Message message, RoutingContext context) throws Exception {
    Latest route = latest.get();
    boolean wasFull = route.wasFull;
    route.wasFull = false;
    return wasFull || isTrue(IS_DROPPED, message) || drops(context, false);
  }

  /** A wildcard subscription adds an address, and a message is gone only if all of them drop it. */
  private boolean drops(RoutingContext context, boolean atPageLimit) throws Exception {
    if (context.getQueueCount() == 0) {
      return false;
    }
    for (SimpleString address : context.getContexListing().keySet()) {
      PagingStore store = ledger.server.getPagingManager().getPageStore(address);
      AddressFullMessagePolicy policy = store == null ? null : store.getAddressFullMessagePolicy();
      boolean drops =
          policy == AddressFullMessagePolicy.PAGE
              ? atPageLimit && isTrue(IS_PAGE_FULL, store)
              : policy == AddressFullMessagePolicy.DROP && store.isFull();
      if (!drops) {
        return false;
      }
    }
    return true;
  }

  private static boolean isTrue(Method getter, Object of) throws ReflectiveOperationException {
    return getter != null && (Boolean) getter.invoke(of);
  }

  private static List<Queue> queuesOf(RoutingContext context) {
    List<Queue> queues = new ArrayList<>();
    for (RouteContextList each : context.getContexListing().values()) {
      queues.addAll(each.getDurableQueues());
      queues.addAll(each.getNonDurableQueues());
    }
    return queues;
  }
}
