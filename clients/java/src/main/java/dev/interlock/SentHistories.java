package dev.interlock;

import dev.interlock.v1.SessionHistory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The latest history of each session that the server has named. */
final class SentHistories {
  private static final int MOST_SESSIONS = 4096;

  private final Map<List<String>, Continuation.Sent> bySession = new LinkedHashMap<>();

  /** Returns null if there is none. */
  synchronized Continuation.Sent get(SessionHistory who) {
    return bySession.get(List.of(who.getAgent(), who.getSessionId()));
  }

  synchronized void put(SessionHistory who, Continuation.Sent sent) {
    var name = List.of(who.getAgent(), who.getSessionId());
    bySession.remove(name);
    bySession.put(name, sent);
    if (bySession.size() > MOST_SESSIONS) {
      bySession.remove(bySession.keySet().iterator().next());
    }
  }
}
