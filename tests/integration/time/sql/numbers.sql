-- Each example's script reads this first. It then writes the example's input, and its output to "expected".
-- `a`, `b` and `c` look random, and are the same in every run. `records` is set by the caller.
CREATE VIEW numbers AS
  SELECT value AS i, (value * value * 7 + value * 48271) % 1000003 AS a,
         (value * value * 13 + value * 69621) % 999983 AS b, (value * value * 31 + value * 16807) % 999979 AS c
  FROM generate_series(1, (SELECT count FROM records));
