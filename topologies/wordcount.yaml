# Counts the words of a text. A word's last line in the output has its total.
#
#   gale run topologies/wordcount.yaml --set input=book.txt --set output=counts.jsonl
name: wordcount
spouts:
  - {id: lines, plugin: file, options: {path: ${input}}}
bolts:
  - {id: split, plugin: split, parallelism: 2}
  - {id: count, plugin: count, parallelism: 2, numTasks: 4}
  - {id: out, plugin: file, options: {path: ${output:--}}}
streams:
  - {from: lines, to: split, grouping: shuffle}
  - {from: split, to: count, grouping: {type: fields, args: [word]}}
  - {from: count, to: out, grouping: global}
