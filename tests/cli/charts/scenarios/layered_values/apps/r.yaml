apiVersion: nyl.niklasrosenstein.github.com/v1
kind: HelmChart
metadata:
  name: a
spec:
  chart:
    name: ../web
  valueFiles:
    - one.yaml
    - /shared/two.yaml
  values:
    texts:
      buffering: 'off'
      value: 'yes'
      'y': 'n'
      tag: '4512e07'
      mode: '0o17'
      '<<': |
        a: b
      url: https://x.invalid
    db:
      user: '{{ values.host }}'
    dropped: null
