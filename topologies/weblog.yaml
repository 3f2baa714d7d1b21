# Reads an nginx or Apache access log. For each minute it writes the requests and bytes by status, and
# the three pages that were served most. With no flags it reads the sample, from the repository's root.
#
#   gale run topologies/weblog.yaml --set input=/var/log/nginx/access.log --set output=minutes.jsonl
name: weblog
spouts:
  - id: log
    plugin: file
    options: {path: ${input:-topologies/data/access.log}, follow: ${follow:-false}}
bolts:
  - {id: requests, plugin: parse, from: log, options: {format: nginx, fields: [time, path, status, bytes]}}
  - id: statuses
    plugin: window
    from: requests
    options: {size: 1m, time: time, key: [status], aggregate: {requests: count, bytes: sum(bytes)}}
  - {id: served, plugin: map, from: requests, options: {where: status == 200}}
  - id: pages
    plugin: window
    from: served
    options: {size: 1m, time: time, key: [path], aggregate: {views: count}, top: {n: 3, by: views}}
  - {id: out, plugin: file, from: [statuses, pages], options: {path: ${output:--}}}
