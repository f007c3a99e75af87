apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-candidates
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-candidates}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-candidates}
    spec:
      containers:
        - name: worker
          image: dateline-cpu
          args: [worker, --stages, "candidates,filter,rank", --threads, "2"]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-candidates
spec:
  scaleTargetRef: {name: dateline-candidates}
  minReplicaCount: 1
  maxReplicaCount: 12
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-adapt
        consumerGroup: dateline.after-adapt
        lagThreshold: "5000"
        offsetResetPolicy: earliest
