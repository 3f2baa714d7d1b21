# Two hops at a steady rate, timed from emit to ack.
name: bench-latency
spouts:
  - {id: source, plugin: paced, options: {rate: ${rate}, warmup: ${warmup}, seconds: ${seconds}}}
bolts:
  - {id: identity, plugin: identity, from: source}
  - {id: sink, plugin: drop, from: identity}
  - {id: result, plugin: file, from: source.result, options: {path: '-'}}
