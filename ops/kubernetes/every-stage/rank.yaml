apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-rank
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-rank}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-rank}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "rank", --threads, "1"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-rank
spec:
  scaleTargetRef: {name: dateline-rank}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-filter
        consumerGroup: dateline.after-filter
        lagThreshold: "5000"
        offsetResetPolicy: earliest
