# Three load generators against one Redis service. Each pod runs one shard, on keys of its own,
# checks its own history, and saves its result on the volume of results.yaml.
#
# Set the image and the host below, then:
#
#   kubectl create secret generic redis --from-file=password=FILE   # with no final newline
#   kubectl apply -f results.yaml
#   kubectl create configmap atombench --from-literal=run=first \
#     --from-literal=start-at="$(date -u -d '+2 min' +%FT%TZ)"
#   kubectl apply -f job.yaml
#
# Once `kubectl get pods -l job-name=atombench` shows that every pod has ended, collect and join:
#
#   kubectl cp atombench-results:/results/first shards
#   bench merge shards/shard-* --out merged
apiVersion: batch/v1
kind: Job
metadata:
  name: atombench
spec:
  completionMode: Indexed
  # Keep these two equal to the N of --shard.
  completions: 3
  parallelism: 3
  # A shard that finds a violation exits 1. That is a result: do not run it again, and let the
  # others finish. Needs Kubernetes 1.29.
  backoffLimitPerIndex: 0
  activeDeadlineSeconds: 3600
  template:
    metadata:
      labels:
        app: atombench
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: atombench
      containers:
        - name: bench
          image: atombench:dev
          args:
            - run
            - --host=redis
            - --port=6379
            - --shard=$(JOB_COMPLETION_INDEX)/3
            - --start-at=$(START_AT)
            - --out=/results/$(RUN)/shard-$(JOB_COMPLETION_INDEX)
            - --workload=counter
            - --strategy=watch,lua
            - --clients=64
            - --duration=10s
            - --no-explore
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: redis, key: password}
            - name: START_AT
              valueFrom:
                configMapKeyRef: {name: atombench, key: start-at}
            - name: RUN
              valueFrom:
                configMapKeyRef: {name: atombench, key: run}
          # No CPU limit: throttling would show up as the server's latency.
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: atombench-results
