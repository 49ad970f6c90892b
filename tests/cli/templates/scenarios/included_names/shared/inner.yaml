---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ name }}
data:
  size: "{{ size }}"
  count: {{ count }} # {{ unset }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: board-{{ name }}
data:
  alert: '{{ $labels.job }}'
