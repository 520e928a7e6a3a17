package amqexporter;

import java.lang.reflect.Method;
import java.util.List;

/** Finds getters by name, since releases add some and change the types of others. */
final class Getters {
  private Getters() {}

  /** Null if this release has none. */
  static Method find(Class<?> type, String property) {
    for (String prefix : List.of("get", "is")) {
      try {
        return type.getMethod(prefix + property);
      } catch (NoSuchMethodException | LinkageError absent) {
        // It may have the other prefix.
      }
    }
    return null;
  }
}
