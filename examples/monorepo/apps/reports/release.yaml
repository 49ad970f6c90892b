{% if profile == "production" %}
apiVersion: nyl.niklasrosenstein.github.com/v1
kind: NylRelease
metadata:
  name: reports
  namespace: finance
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightly-report
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: registry.example.com/finance/reports:2.0
              command: [sh, -c, 'report --day "$(date +%F)" --to ${RECIPIENT}']
              env:
                - {name: RECIPIENT, value: "finance@{{ values.domain }}"}
{% endif %}
