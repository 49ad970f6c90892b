apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: web
  namespace: web-{{ env.NYL_CLUSTER }}
