# Many keys, of which a few change each second.
name: bench-keys
spouts:
  - {id: source, plugin: keys, options: {keys: ${keys}, rate: ${rate}}}
bolts:
  - {id: count, plugin: count, parallelism: 2, from: source}
  - {id: sink, plugin: drop, from: count}
