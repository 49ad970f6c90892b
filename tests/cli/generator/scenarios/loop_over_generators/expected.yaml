# The name and destination of each Application of root.yaml.
- [eu-web, {name: eu, namespace: web-eu}]
- [us-web, {name: us, namespace: web-us}]
