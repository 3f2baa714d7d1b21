# Storm's first example: words pass through two bolts, and each adds "!!!".
# The bolts' plugin is exclaim/exclaim.cpp.
#
#   gale run topologies/exclamation.yaml --set count=100
name: exclamation
spouts:
  - id: words
    plugin: generate
    parallelism: 10
    options:
      fields: [word]
      values: [breeze, gust, squall, gale, storm]
      count: ${count:-20}
bolts:
  - {id: exclaim1, plugin: exclaim, parallelism: 3, from: words}
  - {id: exclaim2, plugin: exclaim, parallelism: 2, from: exclaim1}
  - {id: out, plugin: file, from: exclaim2, options: {path: ${output:--}}}
