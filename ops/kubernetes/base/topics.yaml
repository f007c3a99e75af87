apiVersion: batch/v1
kind: Job
metadata:
  name: dateline-topics
spec:
  # A finished Job cannot be changed, so it makes way for the next `kubectl apply`.
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: topics
          image: dateline-cpu
          args: [topics, create, --partitions, "12"]
          envFrom:
            - configMapRef: {name: dateline}
          volumeMounts:
            - {name: kafka, mountPath: /etc/dateline, readOnly: true}
      volumes:
        - name: kafka
          secret: {secretName: dateline-kafka, optional: true}
