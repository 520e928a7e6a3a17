package amqexporter;

/** For the few cases in which the broker calls a hook in the same way for different reasons. */
final class Callers {
  // Enough for the plugin's own frames and the broker's nearest. A look takes microseconds.
  private static final int MOST_FRAMES = 24;

  private Callers() {}

  static boolean include(String method) {
    return StackWalker.getInstance()
        .walk(frames -> frames.limit(MOST_FRAMES).anyMatch(f -> f.getMethodName().equals(method)));
  }
}
