# A bolt of 10 ms a tuple, with as much queued for it as credit allows.
name: bench-slow
spouts:
  - {id: source, plugin: keys, options: {keys: 1000000000, rate: 1}}
bolts:
  - {id: slow, plugin: slow, from: source}
  - {id: count, plugin: count, from: slow}
  - {id: sink, plugin: drop, from: count}
