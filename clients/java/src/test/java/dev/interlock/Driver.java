package dev.interlock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.util.JsonFormat;
import dev.interlock.v1.Approval;
import dev.interlock.v1.DecisionServiceGrpc;
import dev.interlock.v1.EndState;
import dev.interlock.v1.EvaluateRequest;
import dev.interlock.v1.Finding;
import dev.interlock.v1.Outcome;
import dev.interlock.v1.ResolveApprovalRequest;
import dev.interlock.v1.SessionHistory;
import dev.interlock.v1.Tool;
import dev.interlock.v1.ToolFormat;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Scope;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The driver of the conformance suite. */
public final class Driver {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Driver() {}

  public static void main(String[] args) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var out = new PrintStream(System.out, true, UTF_8);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      out.println(JSON.writeValueAsString(answer(JSON.readTree(line))));
    }
  }

  private static Object answer(JsonNode r) throws IOException {
    JsonNode ids = r.path("span");
    var current = SpanContext.create(text(ids, "trace_id"), text(ids, "span_id"), TraceFlags.getSampled(), TraceState.getDefault());
    Scope span = Span.wrap(current).makeCurrent();
    try (span; Client client = client(r.path("client"))) {
      for (JsonNode earlier : r.path("earlier")) {
        session(client, r.path("session")).evaluate(call(r.path("call")), history(earlier));
      }
      return perform(r, client, session(client, r.path("session")));
    } catch (InterlockException e) {
      return Map.of("error", Map.of("code", e.code().value(), "reason", e.reason(), "message", e.getMessage(), "feedback", e.feedback()));
    } catch (IllegalArgumentException e) {
      return Map.of("error", Map.of("message", e.getMessage()));
    }
  }

  private static Object perform(JsonNode r, Client client, Session session) throws IOException {
    History history = history(r.path("history"));
    Duration wait = seconds(r.path("wait_seconds"));
    Options options = Options.builder().history(history).tokensUsed(r.path("tokens_used").asLong()).waitForApproval(wait)
        .requestId(text(r, "request_id")).testMode(r.path("test_mode").asBoolean()).build();
    JsonNode u = r.path("usage");
    return switch (text(r, "op")) {
      case "evaluate" -> decided(List.of(session.evaluate(call(r.path("call")), options)));
      case "batch" -> decided(session.evaluateBatch(r.path("calls").valueStream().map(Driver::call).toList(), options));
      case "tools" -> {
        var tools = session.tools(ToolFormat.valueOf(constant("TOOL_FORMAT_", text(r, "format"))));
        yield Map.of("names", tools.getToolsList().stream().map(Tool::getName).toList(), "text", tools.getDeclarations());
      }
      case "permitted" -> Map.of("names", session.permitted(texts(r.path("names"))));
      case "check_output" -> {
        var checked = session.checkOutput(text(r, "text"), history);
        yield Map.of("verdict", word(checked.getVerdict()), "text", checked.getText());
      }
      case "report_call" -> done(() ->
          session.reportCall(text(r, "audit_id"), Outcome.valueOf(constant("OUTCOME_", text(r, "outcome"))), text(r, "text"), Duration.ZERO));
      case "report_model" -> done(() -> session.reportModel(
          new Usage(text(u, "id"), text(u, "model"), u.path("input_tokens").asLong(), u.path("output_tokens").asLong(), Duration.ZERO)));
      case "end" -> done(() -> session.end(EndState.valueOf(constant("END_STATE_", text(r, "state")))));
      case "wait" -> standing(client.waitForApproval(text(r, "approval_id"), wait));
      case "resolve" -> standing(client.resolveApproval(ResolveApprovalRequest.newBuilder()
          .setApprovalId(text(r, "approval_id")).setApprove(r.path("approve").asBoolean()).setNote(text(r, "text")).build()));
      case "run" -> Map.of("unsupported", true);
      case "loopback" -> Map.of("names", texts(r.path("names")).stream().filter(Transport::isLoopback).toList());
      case "bench" -> bench(r, session);
      default -> throw new IllegalStateException("unknown op " + text(r, "op"));
    };
  }

  private static Client client(JsonNode c) {
    var builder = Client.builder().server(text(c, "server")).key(text(c, "key")).serverCa(Path.of(text(c, "server_ca")))
        .clientCertificate(Path.of(text(c, "client_cert")), Path.of(text(c, "client_key")));
    c.optional("timeout_seconds").map(Driver::seconds).ifPresent(builder::timeout);
    c.optional("attempts").map(JsonNode::asInt).ifPresent(builder::attempts);
    return builder.build();
  }

  private static Session session(Client client, JsonNode s) {
    var builder = client.sessionBuilder(text(s, "agent")).id(text(s, "id")).route(text(s, "route")).scopes(texts(s.path("scopes")));
    builder.taskId(text(s, "task_id"));
    s.optional("parent").ifPresent(p -> builder.parent(text(p, "agent"), text(p, "id")));
    s.optional("attributes").map(Driver::map).ifPresent(builder::attributes);
    s.optional("principal").ifPresent(p -> builder.principal(text(p, "id"), texts(p.path("roles"))));
    s.path("principal").optional("token").ifPresent(token -> builder.principalToken(token.asText()));
    s.path("principal").optional("attributes").map(Driver::map).ifPresent(builder::principalAttributes);
    return builder.build();
  }

  private static History history(JsonNode h) throws IOException {
    Object items = JSON.convertValue(h.get("items"), Object.class);
    return switch (text(h, "format")) {
      case "openai_chat" -> History.openAiChat(items);
      case "openai_responses" -> History.openAiResponses(items);
      case "anthropic" -> History.anthropic(items);
      case "gemini" -> History.gemini(items);
      default -> {
        var parsed = SessionHistory.newBuilder();
        JsonFormat.parser().merge(h.isMissingNode() ? "{}" : h.toString(), parsed);
        yield History.messages(parsed.getMessagesList());
      }
    };
  }

  private static Object bench(JsonNode r, Session session) {
    Call call = call(r.path("call"));
    var key = new Metadata();
    key.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + System.getenv("INTERLOCK_KEY").strip());
    var channel = ManagedChannelBuilder.forTarget(System.getenv("INTERLOCK_SERVER")).usePlaintext().build();
    var stub = DecisionServiceGrpc.newBlockingStub(channel).withInterceptors(MetadataUtils.newAttachHeadersInterceptor(key));
    var bare = EvaluateRequest.newBuilder().setProposal(call.proposal(Json.DEFAULT))
        .setHistory(SessionHistory.newBuilder().setAgent(text(r.path("session"), "agent")).setSessionId(session.id())).build();
    List<Runnable> ways = List.of(() -> session.evaluate(call, History.EMPTY), () -> stub.evaluate(bare));
    int count = r.path("count").asInt();
    double[][] micros = new double[2][count];
    for (int n = 0; n < 4 * count; n++) { // The second half overwrites the first, which warms up.
      long start = System.nanoTime();
      ways.get(n % 2).run();
      micros[n % 2][n / 2 % count] = (System.nanoTime() - start) / 1e3;
    }
    channel.shutdownNow();
    Arrays.stream(micros).forEach(Arrays::sort);
    return Map.of("client_micros", micros[0][count / 2], "stub_micros", micros[1][count / 2]);
  }

  private static Object decided(List<Decision> decisions) {
    return Map.of("decisions", decisions.stream().map(d -> Map.of(
        "allowed", d.allowed(), "needs_approval", d.needsApproval(), "reason", d.reason(), "feedback", d.feedback(), "audit_id", d.auditId(),
        "approval_id", d.approvalId(), "constraints", d.findings().stream().map(Finding::getConstraintId).toList())).toList());
  }

  private static Object standing(Approval approval) {
    return Map.of("status", word(approval.getStatus()), "text", approval.getNote());
  }

  private static Object done(Runnable action) {
    action.run();
    return Map.of();
  }

  private static Call call(JsonNode c) {
    return new Call(text(c, "tool"), JSON.convertValue(c.get("arguments"), Object.class), text(c, "id"));
  }

  private static String text(JsonNode node, String field) {
    return node.path(field).asText();
  }

  private static List<String> texts(JsonNode node) {
    return node.valueStream().map(JsonNode::asText).toList();
  }

  private static Map<String, Object> map(JsonNode node) {
    return JSON.convertValue(node, new TypeReference<>() {});
  }

  private static Duration seconds(JsonNode node) {
    return Duration.ofMillis(Math.round(node.asDouble() * 1000));
  }

  private static String constant(String prefix, String word) {
    return prefix + (word.isEmpty() ? "UNSPECIFIED" : word.toUpperCase(Locale.ROOT));
  }

  private static String word(Enum<?> value) {
    return value.name().replaceAll(".*_", "").toLowerCase(Locale.ROOT);
  }
}
