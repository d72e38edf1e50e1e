# The volume that the shards of job.yaml write to, and a pod to copy their results out through:
# `kubectl cp` cannot read from a pod that has ended.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: atombench-results
spec:
  # Pods on several nodes write at once. Name a storageClassName if the default one cannot do that.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: v1
kind: Pod
metadata:
  name: atombench-results
spec:
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 1
  securityContext:
    runAsNonRoot: true
    fsGroup: 65532
    seccompProfile:
      type: RuntimeDefault
  containers:
    - name: results
      image: atombench:dev
      command: [sleep, infinity]
      resources:
        requests: {cpu: 10m, memory: 16Mi}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
      volumeMounts:
        - {name: results, mountPath: /results, readOnly: true}
  volumes:
    - name: results
      persistentVolumeClaim:
        claimName: atombench-results
