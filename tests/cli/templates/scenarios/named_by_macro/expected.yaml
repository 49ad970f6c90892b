# The Applications of bootstrap/apps.yaml.
- shop-a
- b
