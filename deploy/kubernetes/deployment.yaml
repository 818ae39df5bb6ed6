# It needs an image of your own, and the secrets "interlock" and "interlock-tls". See docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: interlock
  namespace: interlock
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: interlock}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/name: interlock}
    spec:
      automountServiceAccountToken: false
      # They would add INTERLOCK_ variables, which is how flags are set.
      enableServiceLinks: false
      # The pause before the stop, the 35 seconds that requests get, and the last commit.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: interlock}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: interlock}
      containers:
        - name: interlock
          image: registry.example.com/interlock:VERSION
          ports:
            - {name: grpc, containerPort: 7470}
            - {name: http, containerPort: 7471}
          # INTERLOCK_DATABASE_URL with sslmode=verify-full, INTERLOCK_SECRET and INTERLOCK_ADMIN_KEY, and the judge's key if any.
          envFrom:
            - secretRef: {name: interlock}
          env:
            - {name: INTERLOCK_JSON, value: "true"}
            - {name: INTERLOCK_TLS_CERT, value: /tls/tls.crt}
            - {name: INTERLOCK_TLS_KEY, value: /tls/tls.key}
            # Go does not read the container's memory limit.
            - {name: GOMEMLIMIT, value: 850MiB}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            # A CPU limit would stall the commits that every decision waits for.
            limits: {memory: 1Gi}
          # A replica answers nothing until the schema is current, and may wait ten minutes for that.
          startupProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            periodSeconds: 2
            failureThreshold: 330
          # /healthz ignores the database, since a restart would not mend it.
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTPS}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 2
          # New connections still arrive until the pod has left every node's routes.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: tls
          secret: {secretName: interlock-tls, defaultMode: 0440}
