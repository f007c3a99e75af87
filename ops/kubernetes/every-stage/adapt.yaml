apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-adapt
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-adapt}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-adapt}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "adapt", --threads, "2"]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-adapt
spec:
  scaleTargetRef: {name: dateline-adapt}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-fewshot
        consumerGroup: dateline.after-fewshot
        lagThreshold: "5000"
        offsetResetPolicy: earliest
