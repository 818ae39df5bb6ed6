package dev.interlock;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.interlock.v1.Approval;
import dev.interlock.v1.ApprovalServiceGrpc;
import dev.interlock.v1.ResolveApprovalRequest;
import io.grpc.Channel;
import io.grpc.ManagedChannelBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A connection to a server. Make one and share it: a client and its sessions are safe for concurrent use.
 * A request that gets no answer throws {@link InterlockException}, as does one whose thread is interrupted.
 */
public final class Client implements AutoCloseable {
  private final Connection connection;
  private final Json json;

  private Client(Connection connection, Json json) {
    this.connection = connection;
    this.json = json;
  }

  /** A client with the settings of {@code INTERLOCK_SERVER}, {@code INTERLOCK_KEY} and the other variables. */
  public static Client fromEnvironment() {
    return builder().build();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** A new session of the agent. It makes no request. */
  public Session session(String agent) {
    return sessionBuilder(agent).build();
  }

  /** For a session with an ID, a principal, a route, scopes or attributes. */
  public Session.Builder sessionBuilder(String agent) {
    return new Session.Builder(connection, json, agent);
  }

  /**
   * Returns the approval once it is no longer pending, or as it stands after {@code wait}. It outlasts a restart
   * of the server. Evaluate an approved call again before you run it.
   */
  public Approval waitForApproval(String id, Duration wait) {
    return new Wait(wait).forAnswer(connection, id);
  }

  /** Needs a key with the {@code approve} scope, which the agent's own client should not have. It is not retried. */
  public Approval resolveApproval(ResolveApprovalRequest answer) {
    return connection.sendOnce(ApprovalServiceGrpc.getResolveApprovalMethod(), answer).getApproval();
  }

  /** For the generated stubs. It sends the key, and sets no deadline and makes no retry. */
  public Channel channel() {
    return connection.channel();
  }

  /** Ends the connection, and cancels the requests on it. */
  @Override
  public void close() {
    connection.close();
  }

  /** How to reach a server. A text or a file that is not set is read from its variable. */
  public static final class Builder {
    private final Settings settings = new Settings();
    private Json json = Json.DEFAULT;

    private Builder() {}

    /**
     * {@code host:port}, which is reached by TLS unless it is loopback. {@code https://} before it chooses TLS, and {@code http://}
     * plain text. {@code INTERLOCK_SERVER}, or else 127.0.0.1:7470.
     */
    public Builder server(String server) {
      settings.set("SERVER", server);
      return this;
    }

    /** {@code INTERLOCK_KEY}. */
    public Builder key(String key) {
      settings.set("KEY", key);
      return this;
    }

    /** A PEM file, which turns TLS on. {@code INTERLOCK_SERVER_CA}. */
    public Builder serverCa(Path file) {
      settings.set("SERVER_CA", file);
      return this;
    }

    /** PEM files, the key in PKCS #8, which turn TLS on. {@code INTERLOCK_CLIENT_CERT} and {@code INTERLOCK_CLIENT_KEY}. */
    public Builder clientCertificate(Path certificate, Path key) {
      settings.set("CLIENT_CERT", certificate);
      settings.set("CLIENT_KEY", key);
      return this;
    }

    /** Bounds one request with its retries. The default, 35 s, is a little longer than a server gives its judge. */
    public Builder timeout(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException("interlock: the time-out must be above 0, not " + timeout);
      }
      settings.timeout = timeout;
      return this;
    }

    /** How often a request is sent while the server is unavailable. The default is 4. */
    public Builder attempts(int attempts) {
      if (attempts < 1) {
        throw new IllegalArgumentException("interlock: attempts must be at least 1, not " + attempts);
      }
      settings.attempts = attempts;
      return this;
    }

    /** Is applied to the channel last, to add interceptors and the like. */
    public Builder configureChannel(Consumer<ManagedChannelBuilder<?>> change) {
      settings.channelChanges = settings.channelChanges.andThen(change);
      return this;
    }

    /** Writes the arguments, transcripts and attributes that are given as objects. */
    public Builder objectMapper(ObjectMapper mapper) {
      json = new Json(Objects.requireNonNull(mapper, "mapper"));
      return this;
    }

    /**
     * Checks the settings. The client connects on first use.
     *
     * @throws IllegalArgumentException if a setting is missing or cannot be used
     */
    public Client build() {
      return new Client(new Connection(settings), json);
    }
  }
}
