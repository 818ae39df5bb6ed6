package dev.interlock.v1;

import static io.grpc.MethodDescriptor.generateFullMethodName;

/**
 * <pre>
 * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
 * </pre>
 */
@io.grpc.stub.annotations.GrpcGenerated
public final class DecisionServiceGrpc {

  private DecisionServiceGrpc() {}

  public static final java.lang.String SERVICE_NAME = "interlock.v1.DecisionService";

  // Static method descriptors that strictly reflect the proto.
  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateRequest,
      dev.interlock.v1.EvaluateResponse> getEvaluateMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Evaluate",
      requestType = dev.interlock.v1.EvaluateRequest.class,
      responseType = dev.interlock.v1.EvaluateResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateRequest,
      dev.interlock.v1.EvaluateResponse> getEvaluateMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateRequest, dev.interlock.v1.EvaluateResponse> getEvaluateMethod;
    if ((getEvaluateMethod = DecisionServiceGrpc.getEvaluateMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getEvaluateMethod = DecisionServiceGrpc.getEvaluateMethod) == null) {
          DecisionServiceGrpc.getEvaluateMethod = getEvaluateMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.EvaluateRequest, dev.interlock.v1.EvaluateResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Evaluate"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.EvaluateRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.EvaluateResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("Evaluate"))
              .build();
        }
      }
    }
    return getEvaluateMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateBatchRequest,
      dev.interlock.v1.EvaluateBatchResponse> getEvaluateBatchMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "EvaluateBatch",
      requestType = dev.interlock.v1.EvaluateBatchRequest.class,
      responseType = dev.interlock.v1.EvaluateBatchResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateBatchRequest,
      dev.interlock.v1.EvaluateBatchResponse> getEvaluateBatchMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.EvaluateBatchRequest, dev.interlock.v1.EvaluateBatchResponse> getEvaluateBatchMethod;
    if ((getEvaluateBatchMethod = DecisionServiceGrpc.getEvaluateBatchMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getEvaluateBatchMethod = DecisionServiceGrpc.getEvaluateBatchMethod) == null) {
          DecisionServiceGrpc.getEvaluateBatchMethod = getEvaluateBatchMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.EvaluateBatchRequest, dev.interlock.v1.EvaluateBatchResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "EvaluateBatch"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.EvaluateBatchRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.EvaluateBatchResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("EvaluateBatch"))
              .build();
        }
      }
    }
    return getEvaluateBatchMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.ResolveToolsRequest,
      dev.interlock.v1.ResolveToolsResponse> getResolveToolsMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "ResolveTools",
      requestType = dev.interlock.v1.ResolveToolsRequest.class,
      responseType = dev.interlock.v1.ResolveToolsResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.ResolveToolsRequest,
      dev.interlock.v1.ResolveToolsResponse> getResolveToolsMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.ResolveToolsRequest, dev.interlock.v1.ResolveToolsResponse> getResolveToolsMethod;
    if ((getResolveToolsMethod = DecisionServiceGrpc.getResolveToolsMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getResolveToolsMethod = DecisionServiceGrpc.getResolveToolsMethod) == null) {
          DecisionServiceGrpc.getResolveToolsMethod = getResolveToolsMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.ResolveToolsRequest, dev.interlock.v1.ResolveToolsResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "ResolveTools"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.ResolveToolsRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.ResolveToolsResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("ResolveTools"))
              .build();
        }
      }
    }
    return getResolveToolsMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.ReportRequest,
      dev.interlock.v1.ReportResponse> getReportMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "Report",
      requestType = dev.interlock.v1.ReportRequest.class,
      responseType = dev.interlock.v1.ReportResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.ReportRequest,
      dev.interlock.v1.ReportResponse> getReportMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.ReportRequest, dev.interlock.v1.ReportResponse> getReportMethod;
    if ((getReportMethod = DecisionServiceGrpc.getReportMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getReportMethod = DecisionServiceGrpc.getReportMethod) == null) {
          DecisionServiceGrpc.getReportMethod = getReportMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.ReportRequest, dev.interlock.v1.ReportResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "Report"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.ReportRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.ReportResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("Report"))
              .build();
        }
      }
    }
    return getReportMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.CheckOutputRequest,
      dev.interlock.v1.CheckOutputResponse> getCheckOutputMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "CheckOutput",
      requestType = dev.interlock.v1.CheckOutputRequest.class,
      responseType = dev.interlock.v1.CheckOutputResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.CheckOutputRequest,
      dev.interlock.v1.CheckOutputResponse> getCheckOutputMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.CheckOutputRequest, dev.interlock.v1.CheckOutputResponse> getCheckOutputMethod;
    if ((getCheckOutputMethod = DecisionServiceGrpc.getCheckOutputMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getCheckOutputMethod = DecisionServiceGrpc.getCheckOutputMethod) == null) {
          DecisionServiceGrpc.getCheckOutputMethod = getCheckOutputMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.CheckOutputRequest, dev.interlock.v1.CheckOutputResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "CheckOutput"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.CheckOutputRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.CheckOutputResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("CheckOutput"))
              .build();
        }
      }
    }
    return getCheckOutputMethod;
  }

  private static volatile io.grpc.MethodDescriptor<dev.interlock.v1.FindRepliesRequest,
      dev.interlock.v1.FindRepliesResponse> getFindRepliesMethod;

  @io.grpc.stub.annotations.RpcMethod(
      fullMethodName = SERVICE_NAME + '/' + "FindReplies",
      requestType = dev.interlock.v1.FindRepliesRequest.class,
      responseType = dev.interlock.v1.FindRepliesResponse.class,
      methodType = io.grpc.MethodDescriptor.MethodType.UNARY)
  public static io.grpc.MethodDescriptor<dev.interlock.v1.FindRepliesRequest,
      dev.interlock.v1.FindRepliesResponse> getFindRepliesMethod() {
    io.grpc.MethodDescriptor<dev.interlock.v1.FindRepliesRequest, dev.interlock.v1.FindRepliesResponse> getFindRepliesMethod;
    if ((getFindRepliesMethod = DecisionServiceGrpc.getFindRepliesMethod) == null) {
      synchronized (DecisionServiceGrpc.class) {
        if ((getFindRepliesMethod = DecisionServiceGrpc.getFindRepliesMethod) == null) {
          DecisionServiceGrpc.getFindRepliesMethod = getFindRepliesMethod =
              io.grpc.MethodDescriptor.<dev.interlock.v1.FindRepliesRequest, dev.interlock.v1.FindRepliesResponse>newBuilder()
              .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
              .setFullMethodName(generateFullMethodName(SERVICE_NAME, "FindReplies"))
              .setSampledToLocalTracing(true)
              .setRequestMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.FindRepliesRequest.getDefaultInstance()))
              .setResponseMarshaller(io.grpc.protobuf.ProtoUtils.marshaller(
                  dev.interlock.v1.FindRepliesResponse.getDefaultInstance()))
              .setSchemaDescriptor(new DecisionServiceMethodDescriptorSupplier("FindReplies"))
              .build();
        }
      }
    }
    return getFindRepliesMethod;
  }

  /**
   * Creates a new async stub that supports all call types for the service
   */
  public static DecisionServiceStub newStub(io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DecisionServiceStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DecisionServiceStub>() {
        @java.lang.Override
        public DecisionServiceStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DecisionServiceStub(channel, callOptions);
        }
      };
    return DecisionServiceStub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports all types of calls on the service
   */
  public static DecisionServiceBlockingV2Stub newBlockingV2Stub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DecisionServiceBlockingV2Stub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DecisionServiceBlockingV2Stub>() {
        @java.lang.Override
        public DecisionServiceBlockingV2Stub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DecisionServiceBlockingV2Stub(channel, callOptions);
        }
      };
    return DecisionServiceBlockingV2Stub.newStub(factory, channel);
  }

  /**
   * Creates a new blocking-style stub that supports unary and streaming output calls on the service
   */
  public static DecisionServiceBlockingStub newBlockingStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DecisionServiceBlockingStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DecisionServiceBlockingStub>() {
        @java.lang.Override
        public DecisionServiceBlockingStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DecisionServiceBlockingStub(channel, callOptions);
        }
      };
    return DecisionServiceBlockingStub.newStub(factory, channel);
  }

  /**
   * Creates a new ListenableFuture-style stub that supports unary calls on the service
   */
  public static DecisionServiceFutureStub newFutureStub(
      io.grpc.Channel channel) {
    io.grpc.stub.AbstractStub.StubFactory<DecisionServiceFutureStub> factory =
      new io.grpc.stub.AbstractStub.StubFactory<DecisionServiceFutureStub>() {
        @java.lang.Override
        public DecisionServiceFutureStub newStub(io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
          return new DecisionServiceFutureStub(channel, callOptions);
        }
      };
    return DecisionServiceFutureStub.newStub(factory, channel);
  }

  /**
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public interface AsyncService {

    /**
     * <pre>
     * Decides one call and commits the decision before it replies. Run the tool only on
     * VERDICT_ALLOW: any other verdict, and any RPC error, means that it must not run.
     * </pre>
     */
    default void evaluate(dev.interlock.v1.EvaluateRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getEvaluateMethod(), responseObserver);
    }

    /**
     * <pre>
     * Decides the parallel calls of one model turn, in order. It is not atomic: after an error, send
     * it again with the same `request_id`, and calls that were allowed are not charged twice.
     * </pre>
     */
    default void evaluateBatch(dev.interlock.v1.EvaluateBatchRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateBatchResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getEvaluateBatchMethod(), responseObserver);
    }

    /**
     * <pre>
     * Returns the tools that permissions, roles and scopes leave, which Evaluate also enforces.
     * </pre>
     */
    default void resolveTools(dev.interlock.v1.ResolveToolsRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.ResolveToolsResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getResolveToolsMethod(), responseObserver);
    }

    /**
     * <pre>
     * Records what happened in a session. Sending a report twice changes nothing.
     * </pre>
     */
    default void report(dev.interlock.v1.ReportRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.ReportResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getReportMethod(), responseObserver);
    }

    /**
     * <pre>
     * Runs the policy's output guards on an answer, and commits the decision before it replies. Show
     * the reply's `text` in place of the answer. After an RPC error, show neither.
     * </pre>
     */
    default void checkOutput(dev.interlock.v1.CheckOutputRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.CheckOutputResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getCheckOutputMethod(), responseObserver);
    }

    /**
     * <pre>
     * Finds the sessions in which a model's replies were reported, for a proxy whose callers name none.
     * </pre>
     */
    default void findReplies(dev.interlock.v1.FindRepliesRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.FindRepliesResponse> responseObserver) {
      io.grpc.stub.ServerCalls.asyncUnimplementedUnaryCall(getFindRepliesMethod(), responseObserver);
    }
  }

  /**
   * Base class for the server implementation of the service DecisionService.
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public static abstract class DecisionServiceImplBase
      implements io.grpc.BindableService, AsyncService {

    @java.lang.Override public final io.grpc.ServerServiceDefinition bindService() {
      return DecisionServiceGrpc.bindService(this);
    }
  }

  /**
   * A stub to allow clients to do asynchronous rpc calls to service DecisionService.
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public static final class DecisionServiceStub
      extends io.grpc.stub.AbstractAsyncStub<DecisionServiceStub> {
    private DecisionServiceStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DecisionServiceStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DecisionServiceStub(channel, callOptions);
    }

    /**
     * <pre>
     * Decides one call and commits the decision before it replies. Run the tool only on
     * VERDICT_ALLOW: any other verdict, and any RPC error, means that it must not run.
     * </pre>
     */
    public void evaluate(dev.interlock.v1.EvaluateRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getEvaluateMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Decides the parallel calls of one model turn, in order. It is not atomic: after an error, send
     * it again with the same `request_id`, and calls that were allowed are not charged twice.
     * </pre>
     */
    public void evaluateBatch(dev.interlock.v1.EvaluateBatchRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateBatchResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getEvaluateBatchMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Returns the tools that permissions, roles and scopes leave, which Evaluate also enforces.
     * </pre>
     */
    public void resolveTools(dev.interlock.v1.ResolveToolsRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.ResolveToolsResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getResolveToolsMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Records what happened in a session. Sending a report twice changes nothing.
     * </pre>
     */
    public void report(dev.interlock.v1.ReportRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.ReportResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getReportMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Runs the policy's output guards on an answer, and commits the decision before it replies. Show
     * the reply's `text` in place of the answer. After an RPC error, show neither.
     * </pre>
     */
    public void checkOutput(dev.interlock.v1.CheckOutputRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.CheckOutputResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getCheckOutputMethod(), getCallOptions()), request, responseObserver);
    }

    /**
     * <pre>
     * Finds the sessions in which a model's replies were reported, for a proxy whose callers name none.
     * </pre>
     */
    public void findReplies(dev.interlock.v1.FindRepliesRequest request,
        io.grpc.stub.StreamObserver<dev.interlock.v1.FindRepliesResponse> responseObserver) {
      io.grpc.stub.ClientCalls.asyncUnaryCall(
          getChannel().newCall(getFindRepliesMethod(), getCallOptions()), request, responseObserver);
    }
  }

  /**
   * A stub to allow clients to do synchronous rpc calls to service DecisionService.
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public static final class DecisionServiceBlockingV2Stub
      extends io.grpc.stub.AbstractBlockingStub<DecisionServiceBlockingV2Stub> {
    private DecisionServiceBlockingV2Stub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DecisionServiceBlockingV2Stub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DecisionServiceBlockingV2Stub(channel, callOptions);
    }

    /**
     * <pre>
     * Decides one call and commits the decision before it replies. Run the tool only on
     * VERDICT_ALLOW: any other verdict, and any RPC error, means that it must not run.
     * </pre>
     */
    public dev.interlock.v1.EvaluateResponse evaluate(dev.interlock.v1.EvaluateRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getEvaluateMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Decides the parallel calls of one model turn, in order. It is not atomic: after an error, send
     * it again with the same `request_id`, and calls that were allowed are not charged twice.
     * </pre>
     */
    public dev.interlock.v1.EvaluateBatchResponse evaluateBatch(dev.interlock.v1.EvaluateBatchRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getEvaluateBatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the tools that permissions, roles and scopes leave, which Evaluate also enforces.
     * </pre>
     */
    public dev.interlock.v1.ResolveToolsResponse resolveTools(dev.interlock.v1.ResolveToolsRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getResolveToolsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Records what happened in a session. Sending a report twice changes nothing.
     * </pre>
     */
    public dev.interlock.v1.ReportResponse report(dev.interlock.v1.ReportRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getReportMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Runs the policy's output guards on an answer, and commits the decision before it replies. Show
     * the reply's `text` in place of the answer. After an RPC error, show neither.
     * </pre>
     */
    public dev.interlock.v1.CheckOutputResponse checkOutput(dev.interlock.v1.CheckOutputRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getCheckOutputMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Finds the sessions in which a model's replies were reported, for a proxy whose callers name none.
     * </pre>
     */
    public dev.interlock.v1.FindRepliesResponse findReplies(dev.interlock.v1.FindRepliesRequest request) throws io.grpc.StatusException {
      return io.grpc.stub.ClientCalls.blockingV2UnaryCall(
          getChannel(), getFindRepliesMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do limited synchronous rpc calls to service DecisionService.
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public static final class DecisionServiceBlockingStub
      extends io.grpc.stub.AbstractBlockingStub<DecisionServiceBlockingStub> {
    private DecisionServiceBlockingStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DecisionServiceBlockingStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DecisionServiceBlockingStub(channel, callOptions);
    }

    /**
     * <pre>
     * Decides one call and commits the decision before it replies. Run the tool only on
     * VERDICT_ALLOW: any other verdict, and any RPC error, means that it must not run.
     * </pre>
     */
    public dev.interlock.v1.EvaluateResponse evaluate(dev.interlock.v1.EvaluateRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getEvaluateMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Decides the parallel calls of one model turn, in order. It is not atomic: after an error, send
     * it again with the same `request_id`, and calls that were allowed are not charged twice.
     * </pre>
     */
    public dev.interlock.v1.EvaluateBatchResponse evaluateBatch(dev.interlock.v1.EvaluateBatchRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getEvaluateBatchMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Returns the tools that permissions, roles and scopes leave, which Evaluate also enforces.
     * </pre>
     */
    public dev.interlock.v1.ResolveToolsResponse resolveTools(dev.interlock.v1.ResolveToolsRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getResolveToolsMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Records what happened in a session. Sending a report twice changes nothing.
     * </pre>
     */
    public dev.interlock.v1.ReportResponse report(dev.interlock.v1.ReportRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getReportMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Runs the policy's output guards on an answer, and commits the decision before it replies. Show
     * the reply's `text` in place of the answer. After an RPC error, show neither.
     * </pre>
     */
    public dev.interlock.v1.CheckOutputResponse checkOutput(dev.interlock.v1.CheckOutputRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getCheckOutputMethod(), getCallOptions(), request);
    }

    /**
     * <pre>
     * Finds the sessions in which a model's replies were reported, for a proxy whose callers name none.
     * </pre>
     */
    public dev.interlock.v1.FindRepliesResponse findReplies(dev.interlock.v1.FindRepliesRequest request) {
      return io.grpc.stub.ClientCalls.blockingUnaryCall(
          getChannel(), getFindRepliesMethod(), getCallOptions(), request);
    }
  }

  /**
   * A stub to allow clients to do ListenableFuture-style rpc calls to service DecisionService.
   * <pre>
   * Decides whether an agent's tool calls may run. Needs a key with the `evaluate` scope.
   * </pre>
   */
  public static final class DecisionServiceFutureStub
      extends io.grpc.stub.AbstractFutureStub<DecisionServiceFutureStub> {
    private DecisionServiceFutureStub(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      super(channel, callOptions);
    }

    @java.lang.Override
    protected DecisionServiceFutureStub build(
        io.grpc.Channel channel, io.grpc.CallOptions callOptions) {
      return new DecisionServiceFutureStub(channel, callOptions);
    }

    /**
     * <pre>
     * Decides one call and commits the decision before it replies. Run the tool only on
     * VERDICT_ALLOW: any other verdict, and any RPC error, means that it must not run.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.EvaluateResponse> evaluate(
        dev.interlock.v1.EvaluateRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getEvaluateMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Decides the parallel calls of one model turn, in order. It is not atomic: after an error, send
     * it again with the same `request_id`, and calls that were allowed are not charged twice.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.EvaluateBatchResponse> evaluateBatch(
        dev.interlock.v1.EvaluateBatchRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getEvaluateBatchMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Returns the tools that permissions, roles and scopes leave, which Evaluate also enforces.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.ResolveToolsResponse> resolveTools(
        dev.interlock.v1.ResolveToolsRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getResolveToolsMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Records what happened in a session. Sending a report twice changes nothing.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.ReportResponse> report(
        dev.interlock.v1.ReportRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getReportMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Runs the policy's output guards on an answer, and commits the decision before it replies. Show
     * the reply's `text` in place of the answer. After an RPC error, show neither.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.CheckOutputResponse> checkOutput(
        dev.interlock.v1.CheckOutputRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getCheckOutputMethod(), getCallOptions()), request);
    }

    /**
     * <pre>
     * Finds the sessions in which a model's replies were reported, for a proxy whose callers name none.
     * </pre>
     */
    public com.google.common.util.concurrent.ListenableFuture<dev.interlock.v1.FindRepliesResponse> findReplies(
        dev.interlock.v1.FindRepliesRequest request) {
      return io.grpc.stub.ClientCalls.futureUnaryCall(
          getChannel().newCall(getFindRepliesMethod(), getCallOptions()), request);
    }
  }

  private static final int METHODID_EVALUATE = 0;
  private static final int METHODID_EVALUATE_BATCH = 1;
  private static final int METHODID_RESOLVE_TOOLS = 2;
  private static final int METHODID_REPORT = 3;
  private static final int METHODID_CHECK_OUTPUT = 4;
  private static final int METHODID_FIND_REPLIES = 5;

  private static final class MethodHandlers<Req, Resp> implements
      io.grpc.stub.ServerCalls.UnaryMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ServerStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.ClientStreamingMethod<Req, Resp>,
      io.grpc.stub.ServerCalls.BidiStreamingMethod<Req, Resp> {
    private final AsyncService serviceImpl;
    private final int methodId;

    MethodHandlers(AsyncService serviceImpl, int methodId) {
      this.serviceImpl = serviceImpl;
      this.methodId = methodId;
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public void invoke(Req request, io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        case METHODID_EVALUATE:
          serviceImpl.evaluate((dev.interlock.v1.EvaluateRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateResponse>) responseObserver);
          break;
        case METHODID_EVALUATE_BATCH:
          serviceImpl.evaluateBatch((dev.interlock.v1.EvaluateBatchRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.EvaluateBatchResponse>) responseObserver);
          break;
        case METHODID_RESOLVE_TOOLS:
          serviceImpl.resolveTools((dev.interlock.v1.ResolveToolsRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.ResolveToolsResponse>) responseObserver);
          break;
        case METHODID_REPORT:
          serviceImpl.report((dev.interlock.v1.ReportRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.ReportResponse>) responseObserver);
          break;
        case METHODID_CHECK_OUTPUT:
          serviceImpl.checkOutput((dev.interlock.v1.CheckOutputRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.CheckOutputResponse>) responseObserver);
          break;
        case METHODID_FIND_REPLIES:
          serviceImpl.findReplies((dev.interlock.v1.FindRepliesRequest) request,
              (io.grpc.stub.StreamObserver<dev.interlock.v1.FindRepliesResponse>) responseObserver);
          break;
        default:
          throw new AssertionError();
      }
    }

    @java.lang.Override
    @java.lang.SuppressWarnings("unchecked")
    public io.grpc.stub.StreamObserver<Req> invoke(
        io.grpc.stub.StreamObserver<Resp> responseObserver) {
      switch (methodId) {
        default:
          throw new AssertionError();
      }
    }
  }

  public static final io.grpc.ServerServiceDefinition bindService(AsyncService service) {
    return io.grpc.ServerServiceDefinition.builder(getServiceDescriptor())
        .addMethod(
          getEvaluateMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.EvaluateRequest,
              dev.interlock.v1.EvaluateResponse>(
                service, METHODID_EVALUATE)))
        .addMethod(
          getEvaluateBatchMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.EvaluateBatchRequest,
              dev.interlock.v1.EvaluateBatchResponse>(
                service, METHODID_EVALUATE_BATCH)))
        .addMethod(
          getResolveToolsMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.ResolveToolsRequest,
              dev.interlock.v1.ResolveToolsResponse>(
                service, METHODID_RESOLVE_TOOLS)))
        .addMethod(
          getReportMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.ReportRequest,
              dev.interlock.v1.ReportResponse>(
                service, METHODID_REPORT)))
        .addMethod(
          getCheckOutputMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.CheckOutputRequest,
              dev.interlock.v1.CheckOutputResponse>(
                service, METHODID_CHECK_OUTPUT)))
        .addMethod(
          getFindRepliesMethod(),
          io.grpc.stub.ServerCalls.asyncUnaryCall(
            new MethodHandlers<
              dev.interlock.v1.FindRepliesRequest,
              dev.interlock.v1.FindRepliesResponse>(
                service, METHODID_FIND_REPLIES)))
        .build();
  }

  private static abstract class DecisionServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoFileDescriptorSupplier, io.grpc.protobuf.ProtoServiceDescriptorSupplier {
    DecisionServiceBaseDescriptorSupplier() {}

    @java.lang.Override
    public com.google.protobuf.Descriptors.FileDescriptor getFileDescriptor() {
      return dev.interlock.v1.DecisionProto.getDescriptor();
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.ServiceDescriptor getServiceDescriptor() {
      return getFileDescriptor().findServiceByName("DecisionService");
    }
  }

  private static final class DecisionServiceFileDescriptorSupplier
      extends DecisionServiceBaseDescriptorSupplier {
    DecisionServiceFileDescriptorSupplier() {}
  }

  private static final class DecisionServiceMethodDescriptorSupplier
      extends DecisionServiceBaseDescriptorSupplier
      implements io.grpc.protobuf.ProtoMethodDescriptorSupplier {
    private final java.lang.String methodName;

    DecisionServiceMethodDescriptorSupplier(java.lang.String methodName) {
      this.methodName = methodName;
    }

    @java.lang.Override
    public com.google.protobuf.Descriptors.MethodDescriptor getMethodDescriptor() {
      return getServiceDescriptor().findMethodByName(methodName);
    }
  }

  private static volatile io.grpc.ServiceDescriptor serviceDescriptor;

  public static io.grpc.ServiceDescriptor getServiceDescriptor() {
    io.grpc.ServiceDescriptor result = serviceDescriptor;
    if (result == null) {
      synchronized (DecisionServiceGrpc.class) {
        result = serviceDescriptor;
        if (result == null) {
          serviceDescriptor = result = io.grpc.ServiceDescriptor.newBuilder(SERVICE_NAME)
              .setSchemaDescriptor(new DecisionServiceFileDescriptorSupplier())
              .addMethod(getEvaluateMethod())
              .addMethod(getEvaluateBatchMethod())
              .addMethod(getResolveToolsMethod())
              .addMethod(getReportMethod())
              .addMethod(getCheckOutputMethod())
              .addMethod(getFindRepliesMethod())
              .build();
        }
      }
    }
    return result;
  }
}
