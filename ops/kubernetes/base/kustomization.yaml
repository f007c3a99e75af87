# Three Deployments that KEDA scales on lag: segment, the model stages on a GPU, and the linking stages.
# Use it as the base of a kustomization of your own, which names the images and the brokers: see docs/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [topics.yaml, segment.yaml, recognize.yaml, candidates.yaml]
components: [../worker]
configMapGenerator:
  - name: dateline
    literals: [DATELINE_BROKERS=kafka:9092]
