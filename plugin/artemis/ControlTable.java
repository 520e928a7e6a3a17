package amqexporter;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.activemq.artemis.core.server.management.ManagementService;

/**
 * The attributes of all MBeans of one kind as one JSON text, for a small part of what Jolokia
 * would spend on them. It calls the same getters, so the values are what Jolokia would have given.
 */
final class ControlTable {
  private ControlTable() {}

  /** An attribute that this release lacks is left out. */
  static <T> String of(
      ManagementService management, Class<T> kind, String attributes, Predicate<T> isWanted)
      throws ReflectiveOperationException {
    List<String> names = new ArrayList<>();
    List<Method> getters = new ArrayList<>();
    for (String name : attributes.split(" ")) {
      Method getter = Getters.find(kind, name);
      if (getter != null) {
        names.add(name);
        getters.add(getter);
      }
    }
    StringBuilder text = new StringBuilder("[");
    add(text, names.toArray());
    Object[] row = new Object[getters.size()];
    for (Object control : management.getResources(kind)) {
      if (isWanted.test(kind.cast(control))) {
        for (int i = 0; i < row.length; i++) {
          row[i] = getters.get(i).invoke(control);
        }
        add(text.append(','), row);
      }
    }
    return text.append(']').toString();
  }

  private static void add(StringBuilder text, Object value) {
    if (value instanceof Object[]) {
      Object[] values = (Object[]) value;
      text.append('[');
      for (int i = 0; i < values.length; i++) {
        add(i == 0 ? text : text.append(','), values[i]);
      }
      text.append(']');
    } else if (value instanceof String) {
      Formats.addJsonText(text, (String) value);
    } else {
      text.append(value);
    }
  }
}
