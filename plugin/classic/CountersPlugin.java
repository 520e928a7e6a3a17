package amqexporter;

import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerPlugin;

/** Counts redeliveries, completions, refusals and losses for amq-exporter. It has no settings. */
public final class CountersPlugin implements BrokerPlugin {
  @Override
  public Broker installPlugin(Broker next) {
    return new CountingFilter(next);
  }
}
