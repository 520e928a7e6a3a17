import java.lang.instrument.Instrumentation;
import java.net.URI;
import java.util.concurrent.CountDownLatch;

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
  }

  private static void startArtemis(String file) throws Exception {
    Class<?> type =
        Class.forName("org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ");
    Object broker = type.getConstructor().newInstance();
    type.getMethod("setConfigResourcePath", String.class).invoke(broker, "file:" + file);
    type.getMethod("start").invoke(broker);
  }

  private static void startAgent(String options) throws Exception {
    Class.forName("org.jolokia.jvmagent.JvmAgent")
        .getMethod("agentmain", String.class, Instrumentation.class)
        .invoke(null, options, null);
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
