apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-worker
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: dateline
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      # A worker exits within 25 seconds of SIGTERM.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      # Service links would set DATELINE_* variables, which are flags.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          envFrom:
            - configMapRef: {name: dateline}
          ports:
            - {name: metrics, containerPort: 9464}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kafka, mountPath: /etc/dateline, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: kafka
          secret: {secretName: dateline-kafka, optional: true}
        - name: tmp
          emptyDir: {}
