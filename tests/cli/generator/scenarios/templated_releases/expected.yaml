# The Applications of root.yaml, with NYL_BRANCH=Fix/A and NYL_PROFILE=production.
names:
  - by-macro
  - called-later
  - fix-a
  - mine
  - on-here
  - ops-set
  - printed-later
  - raw
  - y-else

# The destination namespace of fix-a.
namespace: ops
