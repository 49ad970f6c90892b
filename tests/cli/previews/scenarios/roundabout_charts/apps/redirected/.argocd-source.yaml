plugin:
  env:
    - name: NYL_CMP_TEMPLATE_INPUT
      value: _other.yaml
