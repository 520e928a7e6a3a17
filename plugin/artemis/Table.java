package amqexporter;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** One JSON text with the attributes of all MBeans of one kind. */
final class Table<T> {
  private final Class<?> mbean;
  private final List<String> names = new ArrayList<>();
  private final List<Column<T>> columns = new ArrayList<>();

  interface Column<T> {
    Object of(T row) throws Exception;
  }

  Table(Class<?> mbean) {
    this.mbean = mbean;
  }

  /** An attribute that this release's MBean lacks is left out. */
  Table<T> with(String name, Column<T> column) {
    if (Getters.find(mbean, name) != null) {
      names.add(name);
      columns.add(column);
    }
    return this;
  }

  /** For attributes whose getters have the same names on the rows. */
  Table<T> withOwn(Class<T> type, String attributes) {
    for (String name : attributes.split(" ")) {
      Method getter = Getters.find(type, name);
      with(name, row -> getter.invoke(row));
    }
    return this;
  }

  String of(List<T> rows) throws Exception {
    StringBuilder text = new StringBuilder("[");
    add(text, names);
    for (T row : rows) {
      String separator = ",[";
      for (Column<T> column : columns) {
        add(text.append(separator), column.of(row));
        separator = ",";
      }
      text.append(']');
    }
    return text.append(']').toString();
  }

  private static void add(StringBuilder text, Object value) {
    if (value == null || value instanceof Number || value instanceof Boolean) {
      text.append(value);
    } else if (value instanceof Collection) {
      String separator = "";
      text.append('[');
      for (Object each : (Collection<?>) value) {
        add(text.append(separator), each);
        separator = ",";
      }
      text.append(']');
    } else {
      Formats.addJsonText(text, value.toString());
    }
  }
}
