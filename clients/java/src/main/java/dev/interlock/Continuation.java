package dev.interlock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.interlock.v1.Earlier;
import dev.interlock.v1.Format;
import dev.interlock.v1.Message;
import dev.interlock.v1.SessionHistory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;

/** The ways to send one history: only what the server does not have yet, or whole. */
final class Continuation {
  /** The size from which a history is worth continuing. */
  private static final int SHORTEST = 8 << 10;
  /** Bounds the messages at the end of a history that the next may lack. */
  private static final int MOST_DROPPED = 15;

  /**
   * What is kept of a history that the server has. {@code length} counts its messages, or the characters of its transcript before
   * the closing bracket. {@code digests} has that of the whole, and for messages then those of each shorter start.
   */
  record Sent(String id, Format format, int length, List<String> digests) {}

  private final SessionHistory history;
  private SessionHistory brief;
  private Sent next;

  /** {@code earlier} may be null. */
  Continuation(SessionHistory history, Sent earlier) {
    this.history = history;
    Sent comparable = earlier != null && earlier.format() == history.getTranscript().getFormat() ? earlier : null;
    if (history.hasTranscript()) {
      planTranscript(comparable);
    } else {
      planMessages(comparable);
    }
  }

  /** Null unless the history continues the earlier one. */
  SessionHistory brief() {
    return brief;
  }

  /** The history with nothing left out but its media. */
  SessionHistory whole() {
    boolean inTask = !history.getTaskId().isEmpty() || history.hasParent();
    // A server that knows nothing of tasks refuses even an empty one.
    return with(inTask ? Earlier.getDefaultInstance() : null, history.getMessagesList(), history.getTranscript().getJson());
  }

  /** What to keep once the server has named the history, or null. */
  Sent named(String id) {
    return next == null || id.isEmpty() ? null : new Sent(id, next.format(), next.length(), next.digests());
  }

  private SessionHistory with(Earlier earlier, List<Message> messages, String transcript) {
    var sent = history.toBuilder().clearMessages();
    if (earlier != null) {
      sent.addMessagesBuilder().setEarlier(earlier);
    }
    if (history.hasTranscript()) {
      sent.getTranscriptBuilder().setJson(Media.without(transcript));
    }
    return sent.addAllMessages(messages).build();
  }

  private void planMessages(Sent earlier) {
    List<Message> messages = history.getMessagesList();
    if (history.getSerializedSize() < SHORTEST) {
      return;
    }
    var starts = new ArrayList<>(List.of("")); // The digest of no messages, of the first, of the first two, and so on.
    messages.forEach(message -> starts.add(digest(starts.get(starts.size() - 1), message.toByteArray())));
    var latest = new ArrayList<>(starts.subList(Math.max(messages.size() - MOST_DROPPED, 1), starts.size()));
    Collections.reverse(latest);
    next = new Sent("", Format.FORMAT_UNSPECIFIED, messages.size(), latest);
    for (int drop = 0; earlier != null && brief == null && drop < earlier.digests().size(); drop++) {
      int kept = earlier.length() - drop;
      if (kept < starts.size() && starts.get(kept).equals(earlier.digests().get(drop))) {
        brief = with(Earlier.newBuilder().setHistoryId(earlier.id()).setDrop(drop).build(), messages.subList(kept, messages.size()), "");
      }
    }
  }

  /** Compares text. What was a whole array once its bracket is added must end between two items. */
  private void planTranscript(Sent earlier) {
    String text = history.getTranscript().getJson().stripTrailing();
    if (!text.endsWith("]") || text.length() <= SHORTEST) {
      return;
    }
    String items = text.substring(0, text.length() - 1).stripTrailing();
    next = new Sent("", history.getTranscript().getFormat(), items.length(), List.of(digest(items)));
    if (earlier == null || earlier.length() > items.length()) {
      return;
    }
    String rest = items.substring(earlier.length()).stripLeading();
    boolean follows = rest.isEmpty() || rest.startsWith(",") && rest.length() > 1;
    if (follows && earlier.digests().contains(digest(items.substring(0, earlier.length())))) {
      brief = with(Earlier.newBuilder().setHistoryId(earlier.id()).build(), List.of(), "[" + rest.replaceFirst("^,", "") + "]");
    }
  }

  private static String digest(String text) {
    return digest(text, new byte[0]);
  }

  private static String digest(String text, byte[] more) {
    try {
      var sha = MessageDigest.getInstance("SHA-256");
      sha.update(text.getBytes(UTF_8));
      return Base64.getEncoder().encodeToString(sha.digest(more));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }
}
