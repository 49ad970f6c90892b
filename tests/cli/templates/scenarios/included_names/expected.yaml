# The data of each ConfigMap in apps/web/release.yaml, with NYL_COUNT=3.
- {size: large, count: 3}
- alert: "{{ $labels.job }}"
- legend: "{{pod}} {{release}} {{ release.version }}"
