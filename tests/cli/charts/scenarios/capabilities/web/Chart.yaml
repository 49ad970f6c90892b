apiVersion: v2
name: web
version: 1.0.0
kubeVersion: '>=1.25.0'
