# The word count of wordcount.yaml, from a file and with the built-in plugins alone.
name: bench-file
spouts:
  - {id: lines, plugin: file, options: {path: ${input}}}
bolts:
  - {id: split, plugin: split, parallelism: 2, from: lines}
  - {id: count, plugin: count, parallelism: 2, numTasks: ${counters:-2}, from: split}
  - {id: totals, plugin: file, from: count, options: {path: ${output}}}
