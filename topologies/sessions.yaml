# Counts each user's clicks, and writes a line when the user falls silent or the input ends.
# The bolt's plugin is sessions/sessions.cpp. Stop the run or kill it: the next goes on with the same counts.
#
#   gale run topologies/sessions.yaml --set rate=5
name: sessions
spouts:
  - id: clicks
    plugin: generate
    options: {fields: [user], values: [ann, bo, ann, cy, ann, bo], count: 60, rate: ${rate:-1000}}
bolts:
  - {id: sessions, plugin: sessions, parallelism: 2, from: clicks, options: {gap_ms: ${gap_ms:-60000}}}
  - {id: out, plugin: file, from: sessions, options: {path: ${output:--}}}
