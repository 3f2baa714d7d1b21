# Every five minutes, writes the three words that were posted most in the last fifteen. Words of under
# four bytes do not count. With no flags it reads the sample, from the repository's root.
#
#   gale run topologies/trending.yaml --set input=posts.jsonl --set output=trends.jsonl
name: trending
spouts:
  - id: posts
    plugin: file
    options:
      path: ${input:-topologies/data/posts.jsonl}
      follow: ${follow:-false}
      format: jsonl
      fields: {time: time, text: string}
bolts:
  - id: words
    plugin: map
    from: posts
    parallelism: 2
    options:
      fields: [time, word]
      script: |
        for word in (text or ""):lower():gmatch("[^%s%p]+") do
          if #word > 3 then emit(time, word) end
        end
  - id: trends
    plugin: window
    from: words
    options: {size: 15m, slide: 5m, time: time, key: [word], top: {n: 3, by: count}}
  - {id: out, plugin: file, from: trends, options: {path: ${output:--}}}
