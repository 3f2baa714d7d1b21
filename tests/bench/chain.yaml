# Two shuffles: as in FlinkPeer.java. It is exactly-once with the counter `tally`, and has every
# tuple acked with `own_tally`.
name: bench-chain
spouts:
  - {id: source, plugin: records, options: {warmup: ${warmup}, seconds: ${seconds}}}
bolts:
  - {id: identity, plugin: identity, from: source}
  - {id: count, plugin: ${counter}, from: identity}
  - {id: totals, plugin: file, from: count, options: {path: totals.jsonl}}
  - {id: result, plugin: file, from: source.result, options: {path: '-'}}
