package amqexporter;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** The texts that the exporter reads. docs/plugin.md describes them. */
final class Formats {
  private Formats() {}

  static void addLine(StringBuilder text, boolean isQueue, String name, Map<String, Long> figures) {
    text.append(isQueue ? "queue=" : "topic=").append(encode(name));
    figures.forEach((key, value) -> {
      if (value > 0) {
        text.append('&').append(encode(key)).append('=').append(value);
      }
    });
    text.append('\n');
  }

  static void addJsonText(StringBuilder text, String value) {
    text.append('"');
    for (int i = 0; i < value.length(); i++) {
      char each = value.charAt(i);
      if (each < ' ' || each == '"' || each == '\\') {
        text.append(String.format("\\u%04x", (int) each));
      } else {
        text.append(each);
      }
    }
    text.append('"');
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8);
  }
}
