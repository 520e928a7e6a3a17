package amqexporter;

import java.util.function.Predicate;

/** For the few cases in which the broker calls a hook in the same way for different reasons. */
final class Callers {
  // Enough for the plugin's own frames and the broker's nearest. A walk takes microseconds.
  private static final int MOST_FRAMES = 24;

  private Callers() {}

  static boolean include(String method) {
    return any(frame -> frame.getMethodName().equals(method));
  }

  /** A mirror's target repeats its source's acknowledgements. Its methods differ by release. */
  static boolean includeMirror() {
    return any(frame -> frame.getClassName().contains(".amqp.connect.mirror."));
  }

  private static boolean any(Predicate<StackWalker.StackFrame> test) {
    return StackWalker.getInstance().walk(frames -> frames.limit(MOST_FRAMES).anyMatch(test));
  }
}
