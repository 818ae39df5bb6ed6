package dev.interlock;

import java.util.Locale;
import java.util.regex.Pattern;

/** The rules on plain text and TLS, which all clients share. */
final class Transport {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern LOOPBACK = Pattern.compile("(localhost|127(\\." + OCTET + "){3}|\\[[0:]+:0*1\\])(:\\d+)?");
  // unix:7470 could be a port of the host "unix".
  private static final Pattern UNIX_SOCKET = Pattern.compile("unix(-abstract)?:\\D");

  private Transport() {}

  /**
   * Whether a gRPC address, without {@code http://} or {@code https://}, cannot leave this machine. It goes by spelling alone, since
   * what a name resolves to can change.
   */
  static boolean isLoopback(String address) {
    String hostPort = address.replaceFirst("^dns:///", "");
    return UNIX_SOCKET.matcher(address).lookingAt() || LOOPBACK.matcher(hostPort.toLowerCase(Locale.ROOT)).matches();
  }

  /** Adds what to do to the message for a server that answered a TLS handshake in plain text. */
  static String withAdvice(String message) {
    if (!message.contains("not an SSL/TLS record")) {
      return message;
    }
    return message + "; if the server has no TLS, give it a certificate, or choose plain text with http:// before its address";
  }
}
