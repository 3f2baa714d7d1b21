# Ad events, their views, ad to campaign, by campaign, a count for each 10 s: as in FlinkPeer.java.
name: bench-window
spouts:
  - {id: source, plugin: ad_events, parallelism: 2, options: {warmup: ${warmup}, seconds: ${seconds}}}
bolts:
  - {id: views, plugin: views, parallelism: 2}
  - {id: campaigns, plugin: campaigns, parallelism: 2}
  - {id: count, plugin: window_counts, parallelism: 2, from: campaigns}
  - {id: totals, plugin: file, from: count, options: {path: totals.jsonl}}
  - {id: result, plugin: file, from: source.result, options: {path: '-'}}
streams:
  - {from: source, to: views, grouping: none}
  - {from: views, to: campaigns, grouping: none}
