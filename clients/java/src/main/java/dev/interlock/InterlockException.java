package dev.interlock;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.protobuf.StatusProto;

/** A request that got no answer. The tool must not run. */
public final class InterlockException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Status.Code code;
  private final String reason;

  InterlockException(String message, Status.Code code, String reason, Throwable cause) {
    super("interlock: " + message, cause);
    this.code = code;
    this.reason = reason;
  }

  static InterlockException of(StatusRuntimeException cause, String server) {
    Status.Code code = cause.getStatus().getCode();
    String reason = reasonOf(cause);
    String message = cause.getStatus().getDescription() == null ? code.name() : cause.getStatus().getDescription();
    // For a failure of the transport, gRPC says only "io exception".
    if (cause.getCause() != null) {
      message += ": " + innermost(cause);
    }
    if (isTransient(code) && reason.isEmpty()) {
      message = "no answer from " + server + ": " + Transport.withAdvice(message);
    }
    return new InterlockException(message, code, reason, cause);
  }

  /** What is wrong with a certificate is several causes down. */
  private static Throwable innermost(Throwable error) {
    return error.getCause() == null ? error : innermost(error.getCause());
  }

  private static String reasonOf(StatusRuntimeException cause) {
    try {
      for (Any detail : StatusProto.fromThrowable(cause).getDetailsList()) {
        if (detail.is(ErrorInfo.class)) {
          return detail.unpack(ErrorInfo.class).getReason();
        }
      }
    } catch (InvalidProtocolBufferException e) {
      cause.addSuppressed(e);
    }
    return "";
  }

  private static boolean isTransient(Status.Code code) {
    return code == Status.Code.UNAVAILABLE || code == Status.Code.DEADLINE_EXCEEDED;
  }

  static String notChecked(boolean retryable) {
    return """
        {"blocked_by":"interlock","error":"not_checked","message":"The call did not run, because it could not be checked.","retryable":%b}\
        """.formatted(retryable);
  }

  public Status.Code code() {
    return code;
  }

  /** The server's stable name for the cause, such as {@code KEY_INVALID}, or empty if it gave none. */
  public String reason() {
    return reason;
  }

  /** Whether the same request may succeed later. */
  public boolean retryable() {
    return isTransient(code);
  }

  /** The result to give a model whose call could not be checked. It does not show the cause, and does not taint the session. */
  public String feedback() {
    return notChecked(retryable());
  }
}
