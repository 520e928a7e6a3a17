package amqexporter;

import java.util.concurrent.atomic.AtomicLong;

/** All of a plugin's own work goes through here, so that none of its faults reach the broker. */
final class Guard {
  private final AtomicLong errors = new AtomicLong();

  interface Step {
    void run() throws Exception;
  }

  void run(Step step) {
    try {
      step.run();
    } catch (Exception | LinkageError fault) {
      errors.incrementAndGet();
    }
  }

  long errors() {
    return errors.get();
  }
}
