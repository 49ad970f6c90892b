# Parts of the faults of root.yaml.
- !regexp 'root.yaml:10: spec.sources\[1\].targetRevision must be text, but is read as the number 1.1\n.*quotes'
- "root.yaml:13: spec.labels.tier must be text"
- "root.yaml:14: spec.labels.public must be text, but is read as the boolean false"
- 'root.yaml:28: the key "project" is repeated'
