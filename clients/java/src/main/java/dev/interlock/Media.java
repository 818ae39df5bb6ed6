package dev.interlock;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.regex.Pattern;

/** The images, sounds and files of a transcript, of which the server reads no more than their kind. */
final class Media {
  private static final int SHORTEST = 1024;
  private static final JsonFactory JSON = new JsonFactory();
  /** The keys that lead from an item of a transcript to such bytes. */
  private static final Pattern PATH = Pattern.compile("/(result"
      + "|(content|output)/(content/)?(image_url|file_data|(image|video)_url/url|(input_audio|source)/data|file/file_data)"
      + "|parts/(function_?[rR]esponse/parts/)?inline_?[dD]ata/data)");
  private static final Pattern BASE64 = Pattern.compile("\"[\\w+/\\\\=-]{256}");

  private Media() {}

  /** Returns JSON text with a stub in place of those bytes. Text that is not JSON stays as it is, for the server to refuse. */
  static String without(String transcript) {
    if (transcript.length() < SHORTEST) {
      return transcript;
    }
    var kept = new StringBuilder();
    int copied = 0;
    try (JsonParser parser = JSON.createParser(transcript.toCharArray())) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token != JsonToken.VALUE_STRING || !PATH.matcher(pathOf(parser.getParsingContext())).matches()) {
          continue;
        }
        int start = (int) parser.currentTokenLocation().getCharOffset();
        int end = endOfString(transcript, start);
        if (end - start >= SHORTEST && end < transcript.length()) {
          kept.append(transcript, copied, start).append(stubFor(transcript.substring(start, end)));
          copied = end;
        }
      }
    } catch (IOException e) {
      return transcript;
    }
    return kept.append(transcript, copied, transcript.length()).toString();
  }

  private static String pathOf(JsonStreamContext within) {
    if (within == null) {
      return "";
    }
    return pathOf(within.getParent()) + (within.inObject() ? "/" + within.getCurrentName() : "");
  }

  /** The parser would have to decode the string to tell, and refuses a long one. */
  private static int endOfString(String text, int start) {
    int at = start + 1;
    while (at < text.length() && text.charAt(at) != '"') {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    return at + 1;
  }

  private static String stubFor(String text) {
    if (text.startsWith("\"data:")) {
      return "\"data:\"";
    }
    return BASE64.matcher(text).lookingAt() ? "\"AAAA\"" : text;
  }
}
