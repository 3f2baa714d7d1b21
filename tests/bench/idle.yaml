# A word count that has caught up with its file, and waits for more.
name: bench-idle
spouts:
  - {id: lines, plugin: file, options: {path: ${input}, follow: true}}
bolts:
  - {id: split, plugin: split, parallelism: 2, from: lines}
  - {id: count, plugin: count, parallelism: 2, from: split}
  - {id: totals, plugin: file, from: count, options: {path: idle.jsonl}}
