apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: {{ env.NYL_BRANCH | slug }}
  namespace: {{ values.team }}
