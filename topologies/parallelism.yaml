# Workers, executors and tasks, as in Storm's guide to them: ten executors (threads) run twelve
# tasks (instances), and each of the two workers (processes) gets five executors.
#
#   gale validate topologies/parallelism.yaml
#   gale run topologies/parallelism.yaml
name: parallelism
config:
  topology.workers: 2
spouts:
  - id: blue
    plugin: generate
    parallelism: 2
    options:
      fields: [sentence]
      values: [the wind rises, the sails fill]
      count: ${count:-4}
bolts:
  - {id: green, plugin: split, parallelism: 2, numTasks: 4, from: blue}
  - {id: yellow, plugin: file, parallelism: 6, from: green, options: {path: ${output:--}}}
