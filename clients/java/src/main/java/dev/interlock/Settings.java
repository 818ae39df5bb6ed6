package dev.interlock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a builder was given, over the environment, and the channel that this describes. */
final class Settings {
  Duration timeout = Duration.ofSeconds(35);
  int attempts = 4;
  Consumer<ManagedChannelBuilder<?>> channelChanges = builder -> {};
  private final Map<String, String> given = new HashMap<>();

  /** The name is the variable's, less its prefix. */
  void set(String name, Object value) {
    given.put(name, Objects.toString(value, ""));
  }

  private String get(String name) {
    String value = given.getOrDefault(name, "");
    return (value.isEmpty() ? System.getenv().getOrDefault("INTERLOCK_" + name, "") : value).strip();
  }

  String server() {
    return get("SERVER").isEmpty() ? "127.0.0.1:7470" : get("SERVER");
  }

  /** The server without its scheme. */
  private String address() {
    return server().replaceAll("^https?://|/$", "");
  }

  ManagedChannel open() {
    var authorize = MetadataUtils.newAttachHeadersInterceptor(authorization());
    ManagedChannelBuilder<?> builder = channelBuilder().intercept(authorize).intercept(Tracing.interceptors())
        .disableServiceConfigLookUp().maxInboundMessageSize(Integer.MAX_VALUE);
    if (Transport.isLoopback(address())) {
      builder.proxyDetector(target -> null); // A proxy may be another machine.
    }
    channelChanges.accept(builder);
    return builder.build();
  }

  private Metadata authorization() {
    String key = get("KEY");
    if (key.isEmpty()) {
      throw new IllegalArgumentException("interlock: a key is needed: set INTERLOCK_KEY");
    }
    if (!key.matches("[!-~]+")) {
      throw new IllegalArgumentException("interlock: the key holds a space or a character that is not ASCII; check INTERLOCK_KEY");
    }
    var headers = new Metadata();
    headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + key);
    return headers;
  }

  private ManagedChannelBuilder<?> channelBuilder() {
    if (get("CLIENT_CERT").isEmpty() != get("CLIENT_KEY").isEmpty()) {
      throw new IllegalArgumentException("interlock: a client certificate and its key are needed together");
    }
    List<String> files = Stream.of("SERVER_CA", "CLIENT_CERT", "CLIENT_KEY").map(this::get).filter(file -> !file.isEmpty()).toList();
    if (files.isEmpty()) {
      boolean plain = server().startsWith("http://") || !server().startsWith("https://") && Transport.isLoopback(address());
      return Grpc.newChannelBuilder(address(), plain ? InsecureChannelCredentials.create() : TlsChannelCredentials.create());
    }
    try {
      return Grpc.newChannelBuilder(address(), credentialsFromFiles());
    } catch (IOException | RuntimeException e) {
      throw new IllegalArgumentException("interlock: cannot use " + String.join(", ", files) + " for TLS: " + e, e);
    }
  }

  private ChannelCredentials credentialsFromFiles() throws IOException {
    var tls = TlsChannelCredentials.newBuilder();
    if (!get("SERVER_CA").isEmpty()) {
      tls.trustManager(pem("SERVER_CA"));
    }
    if (!get("CLIENT_CERT").isEmpty()) {
      tls.keyManager(pem("CLIENT_CERT"), pem("CLIENT_KEY"));
    }
    return tls.build();
  }

  /** The JDK cannot read a certificate after a byte order mark. */
  private InputStream pem(String name) throws IOException {
    return new ByteArrayInputStream(Files.readString(Path.of(get(name))).replace("\ufeff", "").getBytes(UTF_8));
  }
}
