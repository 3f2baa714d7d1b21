# A trickle of tuples through two workers, whose output shows when a cluster is at work.
name: bench-steady
config: {topology.workers: 2}
spouts:
  - {id: in, plugin: file, options: {path: ${input}, follow: true}}
bolts:
  - {id: middle, plugin: ${middle}, from: in}
  - {id: out, plugin: file, from: middle, options: {path: ${output}}}
