import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import javax.jms.*;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.apache.activemq.artemis.core.transaction.impl.XidImpl;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** JMS clients that count what they do. One JSON command a line in, one JSON reply a line out. */
public final class Clients {
  private static final Map<String, Client> clients = new ConcurrentHashMap<>();
  private static final Map<String, Integer> AMQP_OUTCOMES =
      Map.of("reject", 2, "release", 3, "modify", 4);

  public static void main(String[] args) throws Exception {
    Gson gson = new Gson();
    PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      try {
        out.println(gson.toJson(handle(gson.fromJson(line, JsonObject.class))));
      } catch (Exception failure) {
        out.println(gson.toJson(Map.of("failure", failure.toString())));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static Map<String, Integer> handle(JsonObject command) throws Exception {
    String id = text(command, "id");
    if (text(command, "do").equals("open")) clients.put(id, new Client(command));
    Client client = clients.get(id);
    if (flag(command, "background")) {
      new Thread(() -> client.runQuietly(command)).start();
    } else {
      client.run(command);
    }
    if (text(command, "do").equals("close")) clients.remove(id);
    return client.counts;
  }

  static String text(JsonObject command, String key) {
    return command.has(key) ? command.get(key).getAsString() : "";
  }

  static int number(JsonObject command, String key) {
    return command.has(key) ? command.get(key).getAsInt() : 0;
  }

  static boolean flag(JsonObject command, String key) {
    return command.has(key) && command.get(key).getAsBoolean();
  }

  /** One connection with one session, and a producer or a consumer on it. */
  private static final class Client {
    final Map<String, Integer> counts = new ConcurrentHashMap<>();
    final Semaphore permits = new Semaphore(0);
    final ConnectionFactory factory;
    final Connection connection;
    final Session session;
    volatile boolean closed;
    MessageProducer producer;
    MessageConsumer consumer;
    Message lastSent;
    XAResource branch;
    Xid xid;

    Client(JsonObject command) throws JMSException {
      String url = text(command, "url");
      if (url.startsWith("amqp")) factory = new org.apache.qpid.jms.JmsConnectionFactory(url);
      else if (flag(command, "core"))
        factory = new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url);
      else factory = new org.apache.activemq.ActiveMQConnectionFactory(url);
      connection = factory.createConnection(text(command, "user"), text(command, "password"));
      if (command.has("client_id")) connection.setClientID(text(command, "client_id"));
      connection.setExceptionListener(failure -> count("listener_errors"));
      connection.start();
      boolean transacted = flag(command, "transacted");
      int mode = flag(command, "dups_ok") ? Session.DUPS_OK_ACKNOWLEDGE : Session.CLIENT_ACKNOWLEDGE;
      session = connection.createSession(transacted, transacted ? Session.SESSION_TRANSACTED : mode);
    }

    void count(String what) {
      counts.merge(what, 1, Integer::sum);
    }

    void runQuietly(JsonObject command) {
      try {
        run(command);
      } catch (Exception failure) {
        count("background_failures");
      }
    }

    void run(JsonObject command) throws Exception {
      switch (text(command, "do")) {
        case "open", "counts" -> {}
        case "produce" ->
            producer = session.createProducer(command.has("name") ? destination(command) : null);
        case "subscribe" -> subscribe(command);
        case "listen" -> listen(command);
        case "permit" -> permits.release(number(command, "count"));
        case "send" -> send(command);
        case "commit" -> session.commit();
        case "send_beside" -> sendBeside(command);
        case "resend" -> resend();
        case "receive" -> receive(command);
        case "browse" -> {
          QueueBrowser browser = session.createBrowser(session.createQueue(text(command, "name")));
          browser.getEnumeration().asIterator().forEachRemaining(message -> count("browsed"));
          browser.close();
        }
        case "on_message" -> onMessage(command);
        case "receive_in_xa" -> receiveInXa(command);
        case "buffered" ->
            counts.put("buffered", ((org.apache.activemq.ActiveMQMessageConsumer) consumer).getMessageSize());
        case "die" -> die();
        case "prepare" -> prepare(command);
        case "settle" -> branch.rollback(xid);
        case "close" -> {
          closed = true;
          if (container != null) container.shutdown();
          connection.close();
        }
        default -> throw new IllegalArgumentException(command.toString());
      }
    }

    /** Closes the socket with no word to the broker. */
    void die() throws Exception {
      if (connection instanceof org.apache.activemq.ActiveMQConnection openWire) {
        openWire.getTransport().narrow(java.net.Socket.class).close();
      } else if (connection instanceof org.apache.qpid.jms.JmsConnection amqp) {
        var provider = org.apache.qpid.jms.JmsConnection.class.getDeclaredField("provider");
        provider.setAccessible(true);
        ((org.apache.qpid.jms.provider.amqp.AmqpProvider) provider.get(amqp)).getTransport().close();
      } else {
        ((org.apache.activemq.artemis.jms.client.ActiveMQConnection) connection)
            .getSessionFactory().getConnection().getTransportConnection().forceClose();
      }
    }

    Destination destination(JsonObject command) throws JMSException {
      return switch (text(command, "kind")) {
        case "topic" -> session.createTopic(text(command, "name"));
        case "temporary" -> session.createTemporaryQueue();
        default -> session.createQueue(text(command, "name"));
      };
    }

    void subscribe(JsonObject command) throws JMSException {
      Destination source = destination(command);
      consumer =
          command.has("durable")
              ? session.createDurableSubscriber((Topic) source, text(command, "durable"))
              : session.createConsumer(source, text(command, "selector"));
    }

    Message newMessage(boolean asText, String body) throws JMSException {
      if (asText) return session.createTextMessage(body);
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body.getBytes(StandardCharsets.UTF_8));
      return message;
    }

    /** Keeps the backlog level: waits while this producer is too far ahead of a consumer. */
    void keepPace(Client consumer, int backlog) throws InterruptedException {
      while (counts.getOrDefault("sent", 0) - consumer.counts.getOrDefault("received", 0)
          >= backlog) {
        if (closed) return;
        Thread.sleep(1);
      }
    }

    void send(JsonObject command) throws Exception {
      String body = "BODY".repeat(number(command, "size") / 4);
      int priority = command.has("priority") ? number(command, "priority") : Message.DEFAULT_PRIORITY;
      Client pacer = clients.get(text(command, "paced_by"));
      int mode = flag(command, "persistent") ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      producer.setDisableMessageTimestamp(flag(command, "untimed"));
      for (int i = 0; i < number(command, "count"); i++) {
        if (pacer != null) keepPace(pacer, number(command, "backlog"));
        Message message = newMessage(flag(command, "text"), body);
        if (flag(command, "poison")) message.setBooleanProperty("poison", true);
        if (command.has("act") && i % Math.max(number(command, "every"), 1) == 0)
          message.setStringProperty("act", text(command, "act"));
        if (command.has("delay_ms"))
          message.setLongProperty("AMQ_SCHEDULED_DELAY", number(command, "delay_ms"));
        int ttl = number(command, "ttl_ms");
        try {
          if (command.has("each")) {
            Queue queue = session.createQueue(String.format(text(command, "each"), i));
            producer.send(queue, message, mode, priority, ttl);
          } else if (flag(command, "expired")) {
            sendExpired(message);
          } else {
            producer.send(message, mode, priority, ttl);
          }
          lastSent = message;
          count("sent");
        } catch (JMSException refused) {
          count("send_errors");
          if (!flag(command, "tolerate_refusal")) throw refused;
        }
        if (command.has("pause_ms")) Thread.sleep(number(command, "pause_ms"));
      }
    }

    /** Sends in a second, transacted session of this connection, until that is closed. */
    void sendBeside(JsonObject command) throws JMSException {
      Session own = connection.createSession(true, Session.SESSION_TRANSACTED);
      MessageProducer giver = own.createProducer(destination(command));
      while (!closed) {
        for (int i = 0; i < 200; i++) giver.send(own.createMessage());
        own.rollback();
        count("batches");
      }
    }

    /** Classic: as from a machine whose clock is slow. A producer would set the time itself. */
    void sendExpired(Message message) throws JMSException {
      var packet = (org.apache.activemq.command.ActiveMQMessage) message;
      var own = (org.apache.activemq.ActiveMQConnection) connection;
      var sender = new org.apache.activemq.command.ProducerId(own.getConnectionInfo().getConnectionId() + ":1:1");
      packet.setProducerId(sender);
      packet.setMessageId(
          new org.apache.activemq.command.MessageId(sender, counts.getOrDefault("sent", 0) + 1));
      packet.setJMSDestination(producer.getDestination());
      packet.setExpiration(System.currentTimeMillis() - 60_000);
      packet.onSend();
      own.syncSendPacket(packet);
    }

    /** Classic: the same id again, as after a failover that lost the broker's answer. */
    void resend() throws JMSException {
      var again = (org.apache.activemq.command.Message) lastSent;
      again.setProducerId(again.getMessageId().getProducerId());
      ((org.apache.activemq.ActiveMQConnection) connection).syncSendPacket(again);
    }

    XAConnection connectForXa() throws JMSException {
      XAConnectionFactory xaFactory =
          factory instanceof org.apache.activemq.ActiveMQConnectionFactory classic
              ? new org.apache.activemq.ActiveMQXAConnectionFactory(classic.getBrokerURL())
              : (XAConnectionFactory) factory;
      XAConnection own = xaFactory.createXAConnection();
      if (own instanceof org.apache.activemq.ActiveMQConnection classic)
        classic.setRedeliveryPolicy(((org.apache.activemq.ActiveMQConnection) connection).getRedeliveryPolicy());
      own.start();
      return own;
    }

    /** Each message in an XA transaction of its own, of which the first "failures" roll back. */
    void receiveInXa(JsonObject command) throws Exception {
      XAConnection own = connectForXa();
      try {
        XASession work = own.createXASession();
        XAResource resource = work.getXAResource();
        MessageConsumer taker = work.createConsumer(work.createQueue(text(command, "name")));
        for (int i = 0; i < number(command, "count"); i++) {
          Xid id = new XidImpl(new byte[] {2}, 7, java.util.UUID.randomUUID().toString().getBytes());
          resource.start(id, XAResource.TMNOFLAGS);
          Message message = taker.receive(10_000);
          resource.end(id, XAResource.TMSUCCESS);
          count("received");
          if (flag(command, "two_phase")) resource.prepare(id);
          if (message.getIntProperty("JMSXDeliveryCount") <= number(command, "failures")) {
            resource.rollback(id);
          } else {
            resource.commit(id, !flag(command, "two_phase"));
            count("completed");
          }
        }
      } finally {
        own.close();
      }
    }

    /** A plain listener in a session that acknowledges by itself. */
    void onMessage(JsonObject command) throws JMSException {
      Session own = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      own.createConsumer(destination(command)).setMessageListener(message -> work(command, message));
    }

    /** Receives or sends in an XA transaction, prepares it, and leaves it so. */
    void prepare(JsonObject command) throws Exception {
      XAConnection own = connectForXa();
      XASession work = own.createXASession();
      Queue queue = work.createQueue(text(command, "name"));
      branch = work.getXAResource();
      xid = new XidImpl(new byte[] {1}, 7, text(command, "id").getBytes(StandardCharsets.UTF_8));
      branch.start(xid, XAResource.TMNOFLAGS);
      MessageConsumer taker = flag(command, "receiving") ? work.createConsumer(queue) : null;
      MessageProducer giver = taker == null ? work.createProducer(queue) : null;
      for (int i = 0; i < number(command, "count"); i++) {
        if (taker == null) giver.send(work.createTextMessage("BODY"));
        else if (taker.receive(10_000) != null) count("received");
      }
      branch.end(xid, XAResource.TMSUCCESS);
      branch.prepare(xid);
      if (flag(command, "leave")) own.close();
    }

    /** A transacted Spring container, which runs until the JVM ends. */
    DefaultMessageListenerContainer container;

    void listen(JsonObject command) {
      container = new DefaultMessageListenerContainer();
      container.setConnectionFactory(factory);
      container.setDestinationName(text(command, "name"));
      container.setSessionTransacted(true);
      container.setConcurrentConsumers(number(command, "consumers"));
      if (command.has("cache")) container.setCacheLevelName(text(command, "cache"));
      if (command.has("client_id")) container.setClientId(text(command, "client_id"));
      if (command.has("selector")) container.setMessageSelector(text(command, "selector"));
      container.setErrorHandler(failure -> count("failed"));
      container.setMessageListener((MessageListener) message -> work(command, message));
      container.afterPropertiesSet();
      container.start();
    }

    /** Does what the message's "act" says, or else the listener's. */
    void work(JsonObject command, Message message) {
      try {
        count("received");
        String act = message.propertyExists("act") ? message.getStringProperty("act") : text(command, "act");
        Thread.sleep(act.equals("hang") ? Long.MAX_VALUE : number(command, "work_ms"));
        if (act.equals("wait_for_permit")) permits.acquire();
        int failures = act.equals("fail_twice") ? 2 : act.equals("fail_once") ? 1 : 0;
        boolean early = message.getIntProperty("JMSXDeliveryCount") <= failures;
        if (early || act.equals("fail")) throw new RuntimeException("staged failure");
        count("completed");
      } catch (JMSException | InterruptedException failure) {
        throw new RuntimeException(failure);
      }
    }

    /**
     * Ends each delivery as "then" says; "ack" still rolls back a poison message.
     * Calls take turns, since two threads would mix up the acknowledgements of one session.
     */
    synchronized void receive(JsonObject command) throws Exception {
      for (int i = 0; i < number(command, "count"); i++) {
        Message message = consumer.receive(number(command, "timeout_ms"));
        if (message == null) return;
        count("received");
        if (message instanceof TextMessage text && text.getText() == null) count("null_bodies");
        if (message.getJMSPriority() == 9) counts.put("urgent_place", counts.get("received"));
        if (message.getJMSRedelivered()) count("redelivered");
        String then = text(command, "then");
        if (then.equals("ack") && message.propertyExists("poison")) then = "rollback";
        switch (then) {
          case "ack", "close_and_ack" -> {
            if (then.equals("close_and_ack")) consumer.close();
            if (session.getTransacted()) session.commit();
            else message.acknowledge();
            count("completed");
          }
          case "rollback" -> session.rollback();
          case "release", "reject", "modify" -> {
            message.setIntProperty("JMS_AMQP_ACK_TYPE", AMQP_OUTCOMES.get(then));
            message.acknowledge();
          }
          case "recover" -> session.recover();
          default -> {}
        }
        Thread.sleep(number(command, "pause_ms"));
      }
    }
  }
}
