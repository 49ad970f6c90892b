# The files that the faults of root.yaml name.
- "apps/name.yaml:"
- "apps/condition.yaml:"
- "apps/definition.yaml:"
- "apps/unclosed.yaml:"
- "apps/kind.yaml:"
