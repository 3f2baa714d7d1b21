-- Half of the records are orders, one a second. A payment is for an order from 3 minutes after it to 17
-- before, so an order has any number of them, and some are too far away. Both are up to 3 s out of order.
CREATE TABLE orders AS
  SELECT i / 2 AS id, 1741942800 + i / 2 - a % 4 AS second, 'café ' || (b % 5000) AS customer, c % 4000 / 4.0 AS total
  FROM numbers WHERE i % 2 = 0;
CREATE TABLE payments AS
  SELECT i / 2 + 180 - b % 1200 AS id, 1741942800 + i / 2 - a % 4 AS second, c % 4000 / 4.0 AS amount
  FROM numbers WHERE i % 2 = 1;

CREATE INDEX payments_by_id ON payments(id);

.output orders
SELECT 'Order ID,Time,Customer,Total';
SELECT printf('%d,%s,%s,%.2f', id, datetime(second, 'unixepoch'), customer, total) FROM orders;
.output payments
SELECT json_object('order_id', id, 'time', second * 1000, 'amount', amount) FROM payments;

.output expected
SELECT CASE
  WHEN p.id IS NULL THEN
    json_object('order_id', o.id, 'time', o.second * 1000, 'customer', customer, 'total', total, 'problem', 'no payment')
  WHEN o.id IS NULL THEN
    json_object('order_id', p.id, 'time', p.second * 1000, 'amount', amount, 'problem', 'no order')
  ELSE
    json_object('order_id', o.id, 'left_time', o.second * 1000, 'left_customer', customer, 'left_total', total,
                'right_time', p.second * 1000, 'right_amount', amount)
  END
FROM orders AS o FULL JOIN payments AS p ON o.id = p.id AND abs(o.second - p.second) <= 900;
