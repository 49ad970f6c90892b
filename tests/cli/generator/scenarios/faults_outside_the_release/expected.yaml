# The Applications of root.yaml: one for each file but apps/included.yaml, which has no NylRelease.
names:
  - after0-dev
  - after1-dev
  - after2-dev
  - after3-dev
  - after4-dev
  - after5-dev
  - before0-dev
  - before1-dev
  - before2-dev
  - before3-dev
  - looped-dev
  - looping-dev
  - set-dev
  - static-dev
  - wrapped-dev

# Part of the fault when the plugin renders the first.
fault: "apps/after0.yaml:7: values.nope is undefined"
