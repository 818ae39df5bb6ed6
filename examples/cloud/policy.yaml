# An agent that starts cloud servers: in two regions, with no large GPUs, for at most 72 hours.
agent: cloud

tools:
  - name: provision_cloud_server
    description: Start one server, which shuts down after duration_hours.
    parameters:
      type: object
      properties:
        region: {type: string}
        instance_type: {type: string}
        # Required and at least 1, since many APIs read 0, -1 or no value as "for ever".
        duration_hours: {type: integer, minimum: 1}
      required: [region, instance_type, duration_hours]

constraints:
  - id: regions
    require: args.region in ["us-east", "eu-west"]
    message: Servers can run only in us-east or eu-west.

  # List what is allowed. A list of banned types misses "GPU-Large" and next year's gpu-2xlarge.
  - id: no-large-gpu
    require: args.instance_type in ["small", "medium", "large", "gpu-small"]
    message: Large GPU types are not available. Choose small, medium, large or gpu-small.

  - id: max-hours
    require: args.duration_hours <= 72
    message: A server can run for at most 72 hours.

  # Many small servers cost as much as a large one. A window counts across all sessions.
  - id: daily-hours
    limit: {sum: args.duration_hours, max: 240, window: 24h}
    message: At most 240 server hours can be ordered in a day.

tests:
  - name: within every rule
    tool: provision_cloud_server
    args: &longest {region: eu-west, instance_type: gpu-small, duration_hours: 72}
    want: allow
  - name: another region
    tool: provision_cloud_server
    args: {region: ap-south, instance_type: small, duration_hours: 1}
    want: deny
    because: [regions]
  - name: a large GPU
    tool: provision_cloud_server
    args: {region: us-east, instance_type: gpu-large, duration_hours: 1}
    want: deny
    because: [no-large-gpu]
  - name: a large GPU in another spelling
    tool: provision_cloud_server
    args: {region: us-east, instance_type: "GPU-Large ", duration_hours: 1}
    want: deny
    because: [no-large-gpu]
  - name: GPUs through an undeclared parameter
    tool: provision_cloud_server
    args: {region: us-east, instance_type: small, duration_hours: 1, gpus: 8}
    want: deny
    because: [invalid_arguments]
  - name: one hour too long
    tool: provision_cloud_server
    args: {region: us-east, instance_type: small, duration_hours: 73}
    want: deny
    because: [max-hours]
  - name: zero hours
    tool: provision_cloud_server
    args: {region: us-east, instance_type: small, duration_hours: 0}
    want: deny
    because: [invalid_arguments]
  - name: no end at all
    tool: provision_cloud_server
    args: {region: us-east, instance_type: small}
    want: deny
    because: [invalid_arguments]
  - name: every broken rule is reported at once
    tool: provision_cloud_server
    args: {region: ap-south, instance_type: gpu-xlarge, duration_hours: 100}
    want: deny
    because: [regions, no-large-gpu, max-hours]
  - name: a fleet of allowed servers
    history:
      - &started {tool: provision_cloud_server, args: *longest, result: {status: running}}
      - *started
      - *started
    tool: provision_cloud_server
    args: *longest
    want: deny
    because: [daily-hours]
