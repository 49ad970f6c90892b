# The Applications that the change of the chart affects: all but plain.
- aliased
- escaped
- printed
- redirected
