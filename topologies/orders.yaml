# Pairs each order with the payments for it that are within 15 minutes, and reports the orders and
# payments that have no partner. With no flags it reads the samples, from the repository's root.
#
#   gale run topologies/orders.yaml --set orders=orders.csv --set payments=payments.jsonl \
#     --set output=paid.jsonl --set unmatched=problems.jsonl
name: orders
spouts:
  - id: orders
    plugin: file
    options:
      path: ${orders:-topologies/data/orders.csv}
      format: csv
      fields: {order_id: int, time: time, customer: string, total: float}
  - id: payments
    plugin: file
    options:
      path: ${payments:-topologies/data/payments.jsonl}
      format: jsonl
      fields: {order_id: int, time: time, amount: float}
bolts:
  - id: paid
    plugin: join
    from: [orders, payments]
    options: {left: orders, right: payments, key: [order_id], time: time, within: 15m}
  # The inner quotes make it text for Lua.
  - {id: unpaid, plugin: map, from: paid.unmatched_left, options: {set: {problem: "'no payment'"}}}
  - {id: stray, plugin: map, from: paid.unmatched_right, options: {set: {problem: "'no order'"}}}
  - {id: out, plugin: file, from: paid, options: {path: ${output:--}}}
  - {id: report, plugin: file, from: [unpaid, stray], options: {path: ${unmatched:--}}}
