apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-segment
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-segment}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-segment}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "segment", --threads, "1"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-segment
spec:
  scaleTargetRef: {name: dateline-segment}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.pages
        consumerGroup: dateline.pages
        lagThreshold: "5000"
        offsetResetPolicy: earliest
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.replayed
        consumerGroup: dateline.replayed
        lagThreshold: "5000"
        offsetResetPolicy: earliest
