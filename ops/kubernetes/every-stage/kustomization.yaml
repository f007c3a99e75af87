# A Deployment for each stage. Only recognize has a GPU; give one to fewshot or adapt along with its pack.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, fewshot.yaml, adapt.yaml, filter.yaml, rank.yaml]
components: [../worker]
patches:
  - target: {kind: Deployment, name: dateline-recognize}
    patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/args/2", "value": "recognize"}]'
  - target: {kind: Deployment, name: dateline-candidates}
    patch: '[{"op": "replace", "path": "/spec/template/spec/containers/0/args/2", "value": "candidates"}]'
