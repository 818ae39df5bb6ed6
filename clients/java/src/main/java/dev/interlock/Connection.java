package dev.interlock;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/** Sends requests with the key, a deadline and retries. */
final class Connection {
  final SentHistories sent = new SentHistories();
  private final ManagedChannel channel;
  private final String server;
  private final Duration timeout;
  private final int attempts;

  Connection(Settings settings) {
    channel = settings.open();
    server = settings.server();
    timeout = settings.timeout;
    attempts = settings.attempts;
    capBackoff();
  }

  /** gRPC's own backoff grows to two minutes, for which every tool would stay blocked after an outage. Java has no setting for it. */
  private void capBackoff() {
    ConnectivityState state = channel.getState(false);
    if (state == ConnectivityState.TRANSIENT_FAILURE) {
      CompletableFuture.delayedExecutor(1, SECONDS, Runnable::run).execute(() -> {
        channel.resetConnectBackoff();
        capBackoff();
      });
    } else if (state != ConnectivityState.SHUTDOWN) {
      channel.notifyWhenStateChanged(state, this::capBackoff);
    }
  }

  /** Makes a request that is safe to repeat. */
  <Q, R> R send(MethodDescriptor<Q, R> method, Q request) {
    return send(method, request, Duration.ZERO);
  }

  /** The server may hold the request for as long as {@code held}. */
  <Q, R> R send(MethodDescriptor<Q, R> method, Q request, Duration held) {
    return exchange(method, request, timeout.plus(held), attempts);
  }

  <Q, R> R sendOnce(MethodDescriptor<Q, R> method, Q request) {
    return exchange(method, request, timeout, 1);
  }

  private <Q, R> R exchange(MethodDescriptor<Q, R> method, Q request, Duration limit, int maxAttempts) {
    Deadline deadline = Deadline.after(NANOSECONDS.convert(limit), NANOSECONDS);
    for (int attempt = 1; ; attempt++) {
      try {
        return ClientCalls.blockingUnaryCall(channel, method, CallOptions.DEFAULT.withDeadline(deadline), request);
      } catch (StatusRuntimeException e) {
        if (e.getStatus().getCode() != Status.Code.UNAVAILABLE || attempt >= maxAttempts || !pause(attempt, deadline)) {
          throw InterlockException.of(e, server);
        }
      }
    }
  }

  /** Waits after a failed attempt, counted from 1: about 0.1 s, doubling to about 3 s. Returns whether another may follow. */
  boolean pause(int attempt, Deadline deadline) {
    long nanos = (long) ((50_000_000L << Math.min(attempt, 6)) * ThreadLocalRandom.current().nextDouble(0.75, 1.25));
    if (channel.isShutdown() || nanos >= deadline.timeRemaining(NANOSECONDS)) {
      return false;
    }
    try {
      NANOSECONDS.sleep(nanos);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterlockException("the thread was interrupted", Status.Code.CANCELLED, "", e);
    }
  }

  Channel channel() {
    return channel;
  }

  void close() {
    channel.shutdownNow();
  }
}
