# Lines, one tuple per word, by word, a running count: as in FlinkPeer.java. It is exactly-once
# with the counter `count`, and has every line acked with `own_count`.
name: bench-wordcount
spouts:
  - id: source
    plugin: corpus
    parallelism: 2
    options: {path: ${corpus}, warmup: ${warmup}, seconds: ${seconds}}
bolts:
  - {id: split, plugin: split, parallelism: 2}
  - {id: count, plugin: ${counter}, parallelism: 2, from: split}
  - {id: totals, plugin: file, from: count, options: {path: totals.jsonl}}
  - {id: result, plugin: file, from: source.result, options: {path: '-'}}
streams:
  - {from: source, to: split, grouping: none}
