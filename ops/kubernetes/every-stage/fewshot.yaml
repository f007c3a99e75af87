apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-fewshot
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-fewshot}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-fewshot}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "fewshot", --threads, "2"]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-fewshot
spec:
  scaleTargetRef: {name: dateline-fewshot}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-recognize
        consumerGroup: dateline.after-recognize
        lagThreshold: "5000"
        offsetResetPolicy: earliest
