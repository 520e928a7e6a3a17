import com.sun.net.httpserver.HttpContext;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.net.URI;
import java.text.FieldPosition;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.CountDownLatch;
import javax.management.ObjectName;

/**
 * Starts brokers from their XML files, and a Jolokia agent. Reflection lets one class serve every
 * release.
 *
 * <p>Arguments: classic|artemis, early|late, the agent's options, XML files. A late agent opens
 * its port after the broker has started, as the stock Classic console does.
 */
public final class Launcher {
  public static void main(String[] args) throws Exception {
    exitWithParent();
    ManagementFactory.getPlatformMBeanServer()
        .registerMBean(new Faults(), new ObjectName("org.apache.activemq:lab=Faults"));
    boolean early = args[1].equals("early");
    if (early) startAgent(args[2]);
    for (int i = 3; i < args.length; i++) {
      if (args[0].equals("classic")) startClassic(args[i]);
      else startArtemis(args[i]);
    }
    if (!early) startAgent(args[2]);
    new CountDownLatch(1).await();
  }

  private static void startClassic(String file) throws Exception {
    Object broker =
        Class.forName("org.apache.activemq.broker.BrokerFactory")
            .getMethod("createBroker", URI.class)
            .invoke(null, URI.create("xbean:file:" + file));
    broker.getClass().getMethod("start").invoke(broker);
    classic = broker;
  }

  private static volatile Object classic;

  public interface FaultsMBean {
    void deadlock(String queue) throws Exception;

    void stopConnectors() throws Exception;
  }

  /** What no client can make a broker do. */
  public static final class Faults implements FaultsMBean {
    /** With a Classic queue's name, one of the two locks is its cursor's, which sends take. */
    public void deadlock(String queue) throws Exception {
      Object first = queue.isEmpty() ? new Object() : cursorOf(queue), second = new Object();
      CountDownLatch both = new CountDownLatch(2);
      new Thread(() -> lock(first, second, both)).start();
      new Thread(() -> lock(second, first, both)).start();
      both.await();
    }

    private static Object cursorOf(String queue) throws Exception {
      Map<?, ?> all = (Map<?, ?>) call(call(classic, "getRegionBroker"), "getDestinationMap");
      for (var entry : all.entrySet())
        if (entry.getKey().toString().equals("queue://" + queue))
          return call(entry.getValue(), "getMessages");
      throw new IllegalArgumentException(queue);
    }

    private static Object call(Object on, String method) throws Exception {
      return on.getClass().getMethod(method).invoke(on);
    }

    private static void lock(Object one, Object other, CountDownLatch both) {
      synchronized (one) {
        both.countDown();
        while (both.getCount() > 0) Thread.onSpinWait();
        synchronized (other) {}
      }
    }

    /** As Classic's handler of I/O exceptions does when the store fails. */
    public void stopConnectors() throws Exception {
      Class<?> stopper = Class.forName("org.apache.activemq.util.ServiceStopper");
      classic
          .getClass()
          .getMethod("stopAllConnectors", stopper)
          .invoke(classic, stopper.getConstructor().newInstance());
    }
  }

  private static void startArtemis(String file) throws Exception {
    Class<?> type =
        Class.forName("org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ");
    Object broker = type.getConstructor().newInstance();
    type.getMethod("setConfigResourcePath", String.class).invoke(broker, "file:" + file);
    type.getMethod("start").invoke(broker);
  }

  private static void startAgent(String options) throws Exception {
    Class<?> agent = Class.forName("org.jolokia.jvmagent.JvmAgent");
    agent.getMethod("agentmain", String.class, Instrumentation.class).invoke(null, options, null);
    boolean isJolokia2 = agent.getResource("/jolokia-agent-version.properties") != null;
    if (isJolokia2) lockDateFormat(agent);
  }

  /**
   * The lab gives the agent several threads, as a broker's console has. In Jolokia 2 the agent's
   * threads share a date format, and can break it for the rest of the day (see docs/failures.md).
   */
  @SuppressWarnings("serial")
  private static void lockDateFormat(Class<?> agent) throws Exception {
    for (Thread thread : Thread.getAllStackTraces().keySet())
      if (thread.getName().equals("JolokiaStart")) thread.join();
    Object server = field(agent, "server").get(null);
    HttpContext context = (HttpContext) field(server.getClass(), "httpContext").get(server);
    Object handler = context.getHandler();
    Field format = field(handler.getClass(), "rfc1123Format");
    format.set(
        handler,
        new SimpleDateFormat(((SimpleDateFormat) format.get(handler)).toPattern(), Locale.US) {
          @Override
          public synchronized StringBuffer format(Date date, StringBuffer to, FieldPosition at) {
            return super.format(date, to, at);
          }

          @Override
          public synchronized void setTimeZone(TimeZone zone) {
            super.setTimeZone(zone);
          }
        });
  }

  private static Field field(Class<?> owner, String name) throws Exception {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  /** Standard input closes when the test run dies, however it dies. */
  private static void exitWithParent() {
    Thread watcher =
        new Thread(
            () -> {
              try {
                while (System.in.read() >= 0) {}
              } catch (java.io.IOException closed) {
                // Same meaning as end of input.
              }
              Runtime.getRuntime().halt(0);
            });
    watcher.setDaemon(true);
    watcher.start();
  }
}
