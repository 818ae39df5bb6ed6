package dev.interlock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.util.Durations;
import dev.interlock.v1.ApprovalStatus;
import dev.interlock.v1.CallReport;
import dev.interlock.v1.CheckOutputRequest;
import dev.interlock.v1.CheckOutputResponse;
import dev.interlock.v1.DecisionServiceGrpc;
import dev.interlock.v1.EndReport;
import dev.interlock.v1.EndState;
import dev.interlock.v1.EvaluateBatchRequest;
import dev.interlock.v1.EvaluateBatchResponse;
import dev.interlock.v1.EvaluateRequest;
import dev.interlock.v1.EvaluateResponse;
import dev.interlock.v1.ModelReport;
import dev.interlock.v1.Outcome;
import dev.interlock.v1.ReportRequest;
import dev.interlock.v1.ResolveToolsRequest;
import dev.interlock.v1.ResolveToolsResponse;
import dev.interlock.v1.SessionHistory;
import dev.interlock.v1.ToolFormat;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One conversation of one agent. The server holds its budgets and approvals. */
public final class Session {
  /** Bounds the result in a report, in bytes. A result that is cut counts as outside text. */
  private static final int MAX_REPORTED = 1 << 20;

  private final Connection connection;
  private final Json json;
  private final SessionHistory who;

  private Session(Builder builder) {
    connection = builder.connection;
    json = builder.json;
    who = (builder.who.getSessionId().isEmpty() ? builder.who.clone().setSessionId(UUID.randomUUID().toString()) : builder.who).build();
  }

  public String id() {
    return who.getSessionId();
  }

  public String agent() {
    return who.getAgent();
  }

  /** Decides one call. Run the tool only if the decision is {@link Decision#allowed allowed}. */
  public Decision evaluate(Call call, History history) {
    return evaluate(call, Options.builder().history(history).build());
  }

  /** Decides one call. Run the tool only if the decision is {@link Decision#allowed allowed}. */
  public Decision evaluate(Call call, Options options) {
    var request = EvaluateRequest.newBuilder().setProposal(call.proposal(json)).setRequestId(options.nextRequestId()).setTestMode(options.testMode);
    SessionHistory history = context(options);
    var wait = new Wait(options.wait);
    while (true) {
      var reply = send(DecisionServiceGrpc.getEvaluateMethod(), history, part -> request.setHistory(part).build(), EvaluateResponse::getHistoryId);
      var decision = new Decision(call.tool(), reply);
      if (!decision.needsApproval() || decision.approvalId().isEmpty() || wait.isOver()) {
        return decision;
      }
      ApprovalStatus status = wait.forAnswer(connection, decision.approvalId()).getStatus();
      if (status == ApprovalStatus.APPROVAL_STATUS_PENDING || status == ApprovalStatus.APPROVAL_STATUS_EXPIRED) {
        return decision;
      }
    }
  }

  /** Decides the parallel calls of one model turn, in order. It does not wait for approvals. */
  public List<Decision> evaluateBatch(List<Call> calls, Options options) {
    var request = EvaluateBatchRequest.newBuilder().setRequestId(options.nextRequestId()).setTestMode(options.testMode);
    calls.forEach(call -> request.addProposals(call.proposal(json)));
    var replies = send(DecisionServiceGrpc.getEvaluateBatchMethod(), context(options), part -> request.setHistory(part).build(),
        EvaluateBatchResponse::getHistoryId).getDecisionsList();
    return pairs("calls", replies, calls).mapToObj(i -> new Decision(calls.get(i).tool(), replies.get(i))).toList();
  }

  /** The tools that the session may call. The reply's {@code declarations} is the value of {@code tools} in that vendor's request. */
  public ResolveToolsResponse tools(ToolFormat format) {
    return resolve(ResolveToolsRequest.newBuilder().setFormat(format));
  }

  /** Those of the names that the session may call. */
  public List<String> permitted(List<String> names) {
    var request = ResolveToolsRequest.newBuilder();
    names.forEach(name -> request.addHostToolsBuilder().setName(name));
    var matches = resolve(request).getMatchesList();
    return pairs("tools", matches, names).filter(i -> matches.get(i).getPermitted()).mapToObj(names::get).toList();
  }

  /** Runs the policy's output guards on an answer. Show the reply's text in its place, and after an exception show neither. */
  public CheckOutputResponse checkOutput(String answer, History history) {
    return check(CheckOutputRequest.newBuilder().setText(answer).setHistory(history.addTo(who, json)));
  }

  /**
   * For the answer of a session with a parent, if it goes to an agent and not to a person. It runs no guard. The task
   * then knows all that the session has read, so the same text as a tool's result neither taints nor vouches.
   */
  public void handBack(String answer, History history) {
    check(CheckOutputRequest.newBuilder().setText(answer).setToAgent(true).setHistory(history.addTo(who, json)));
  }

  /** A tool's result as the model may read it. It makes a request only if the policy redacts this tool's results. */
  public String checkResult(Decision decision, String result) {
    if (!decision.response().getCheckResult()) {
      return result;
    }
    return check(CheckOutputRequest.newBuilder().setText(result).setTool(decision.tool()).setHistory(who)).getText();
  }

  /** Records what became of an allowed call. {@code OUTCOME_NOT_EXECUTED} gives back what it spent. */
  public void reportCall(String auditId, Outcome outcome, String result, Duration latency) {
    byte[] bytes = result.getBytes(UTF_8);
    var call = CallReport.newBuilder().setAuditId(auditId).setOutcome(outcome).setLatency(Durations.fromNanos(latency.toNanos()));
    report(ReportRequest.newBuilder().setCall(call.setResult(new String(bytes, 0, Math.min(bytes.length, MAX_REPORTED), UTF_8))));
  }

  /** Counts a model's tokens towards the session's budget. */
  public void reportModel(Usage usage) {
    reportModel(usage, "", "");
  }

  /** Also names, for traces, the provider and the model that was asked for. An empty one is told from the usage's model. */
  public void reportModel(Usage usage, String provider, String requestModel) {
    report(ReportRequest.newBuilder().setModel(ModelReport.newBuilder().setId(usage.id()).setModel(usage.model())
        .setProvider(provider).setRequestModel(requestModel)
        .setInputTokens(usage.inputTokens()).setOutputTokens(usage.outputTokens()).setLatency(Durations.fromNanos(usage.latency().toNanos()))));
  }

  /** Ends the session. Its later calls are denied. */
  public void end(EndState state) {
    report(ReportRequest.newBuilder().setEnd(EndReport.newBuilder().setState(state)));
  }

  private SessionHistory context(Options options) {
    return options.history.addTo(who, json).setTokensUsed(options.tokensUsed).build();
  }

  private ResolveToolsResponse resolve(ResolveToolsRequest.Builder request) {
    return connection.send(DecisionServiceGrpc.getResolveToolsMethod(), request.setHistory(who).build());
  }

  private CheckOutputResponse check(CheckOutputRequest.Builder request) {
    return send(DecisionServiceGrpc.getCheckOutputMethod(), request.getHistory(), part -> request.setHistory(part).build(),
        CheckOutputResponse::getHistoryId);
  }

  /** Makes a request with only what is new in its history, and again with all if the server needs that. */
  private <Q, R> R send(MethodDescriptor<Q, R> method, SessionHistory history, Function<SessionHistory, Q> request, Function<R, String> idOf) {
    var ways = new Continuation(history, connection.sent.get(who));
    R reply;
    try {
      reply = connection.send(method, request.apply(ways.brief() == null ? ways.whole() : ways.brief()));
    } catch (InterlockException e) {
      if (ways.brief() == null || !e.reason().equals("HISTORY_UNKNOWN")) {
        throw e;
      }
      reply = connection.send(method, request.apply(ways.whole()));
    }
    Continuation.Sent sent = ways.named(idOf.apply(reply));
    if (sent != null) {
      connection.sent.put(who, sent);
    }
    return reply;
  }

  private void report(ReportRequest.Builder request) {
    connection.send(DecisionServiceGrpc.getReportMethod(), request.setAgent(who.getAgent()).setSessionId(id()).build());
  }

  /** The indexes of two lists that must be of one length. */
  private static IntStream pairs(String what, List<?> answered, List<?> asked) {
    if (answered.size() != asked.size()) {
      throw new InterlockException("the server answered for " + answered.size() + " " + what + " of " + asked.size(), Status.Code.INTERNAL, "", null);
    }
    return IntStream.range(0, asked.size());
  }

  /** Says who a session acts for. Each setting is optional. */
  public static final class Builder {
    private final Connection connection;
    private final Json json;
    private final SessionHistory.Builder who;

    Builder(Connection connection, Json json, String agent) {
      this.connection = connection;
      this.json = json;
      who = SessionHistory.newBuilder().setAgent(agent);
    }

    /** Names the conversation, so that another process can go on with it. The default is a new one. */
    public Builder id(String id) {
      who.setSessionId(id);
      return this;
    }

    /** The person or system that the agent acts for, as you have authenticated it. */
    public Builder principal(String id, List<String> roles) {
      who.getPrincipalBuilder().setId(id).clearRoles().addAllRoles(roles);
      return this;
    }

    /** Theirs from the identity provider. The server then takes the principal from its claims. */
    public Builder principalToken(String token) {
      who.getPrincipalBuilder().setToken(token);
      return this;
    }

    public Builder principalAttributes(Map<String, ?> attributes) {
      who.getPrincipalBuilder().setAttributes(json.struct(attributes));
      return this;
    }

    /** Selects the budget. */
    public Builder route(String route) {
      who.setRoute(route);
      return this;
    }

    /** Each narrows the tools. */
    public Builder scopes(List<String> scopes) {
      who.clearScopes().addAllScopes(scopes);
      return this;
    }

    public Builder attributes(Map<String, ?> attributes) {
      who.setAttributes(json.struct(attributes));
      return this;
    }

    /** Sessions with the same one share what they have read, whatever their agents. */
    public Builder taskId(String id) {
      who.setTaskId(id);
      return this;
    }

    /** The session that started this one. Both are then in one task, and this one spends the parent's budget too. */
    public Builder parent(String agent, String sessionId) {
      who.getParentBuilder().setAgent(agent).setSessionId(sessionId);
      return this;
    }

    /** Makes no request. */
    public Session build() {
      return new Session(this);
    }
  }
}
