package amqexporter;

import java.lang.reflect.Method;
import java.util.List;

/** Finds getters by name, since releases add some and change the types of others. */
final class Getters {
  private Getters() {}

  /** Null if this release has no such getter. */
  static Method find(Class<?> type, String property) {
    for (String prefix : List.of("get", "is")) {
      try {
        return type.getMethod(prefix + property);
      } catch (NoSuchMethodException | LinkageError absent) {
        // The getter may have the other prefix.
      }
    }
    return null;
  }
}
