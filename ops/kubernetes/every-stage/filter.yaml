apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-filter
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-filter}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-filter}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "filter", --threads, "1"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-filter
spec:
  scaleTargetRef: {name: dateline-filter}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-candidates
        consumerGroup: dateline.after-candidates
        lagThreshold: "5000"
        offsetResetPolicy: earliest
