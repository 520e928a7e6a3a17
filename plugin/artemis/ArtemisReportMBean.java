package amqexporter;

/** All that the plugin publishes. docs/plugin.md has the format. */
public interface ArtemisReportMBean {
  String getDestinations();

  String getQueues() throws Exception;

  String getAddresses() throws Exception;

  /** Exceptions that the plugin's own code has thrown and swallowed. Each may have cost a count. */
  long getErrors();

  int getDeadlockedThreads();
}
