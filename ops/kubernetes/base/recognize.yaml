apiVersion: apps/v1
kind: Deployment
metadata:
  name: dateline-recognize
spec:
  # The old pod gives up its GPU before the new one asks for it, so a rollout needs no spare GPU.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: dateline-recognize}
  template:
    metadata:
      labels: {app.kubernetes.io/name: dateline-recognize}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: worker
          image: dateline-cuda
          args: [worker, --stages, "recognize,fewshot,adapt", --threads, "8", --device, cuda]
          resources:
            requests: {cpu: "8", memory: 4Gi}
            limits: {memory: 8Gi, nvidia.com/gpu: 1}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dateline-recognize
spec:
  scaleTargetRef: {name: dateline-recognize}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: DATELINE_BROKERS
        topic: dateline.after-segment
        consumerGroup: dateline.after-segment
        lagThreshold: "5000"
        offsetResetPolicy: earliest
