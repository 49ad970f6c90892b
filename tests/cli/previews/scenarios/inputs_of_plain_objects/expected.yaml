# Which of charts/web and nyl.toml are in the path annotation of each Application of bootstrap/apps.yaml.
plain: []
value: [nyl.toml]
comment: []
printed: [charts/web, nyl.toml]
listed: [charts/web, nyl.toml]
missing: null # It has no annotation.
