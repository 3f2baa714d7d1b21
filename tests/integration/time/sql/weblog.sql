-- Twenty requests a second, up to three seconds out of order.
CREATE TABLE requests AS
  SELECT 1741942800 + i / 20 - a % 4 AS second, '/p/' || min(b % 300, c % 300) AS path,
         CASE c % 23 WHEN 0 THEN 500 WHEN 1 THEN 404 WHEN 2 THEN 404 WHEN 3 THEN 304 ELSE 200 END AS status,
         b % 9000 AS bytes
  FROM numbers;

.once input
SELECT printf('192.0.2.%d - - [%s +0000] "GET %s%s HTTP/1.1" %d %d "-" "curl/7.88.1"', bytes % 250,
              strftime('%d/Mar/%Y:%H:%M:%S', second, 'unixepoch'), path, iif(bytes % 5, '', '?q=1'), status, bytes)
FROM requests;

.output expected
SELECT json_object('window_start', second / 60 * 60000, 'window_end', (second / 60 + 1) * 60000,
                   'status', status, 'requests', count(*), 'bytes', sum(bytes))
FROM requests GROUP BY second / 60, status;

SELECT json_object('window_start', minute * 60000, 'window_end', (minute + 1) * 60000,
                   'path', path, 'views', views, 'rank', rank)
FROM (SELECT *, row_number() OVER (PARTITION BY minute ORDER BY views DESC, path) AS rank
      FROM (SELECT second / 60 AS minute, path, count(*) AS views FROM requests WHERE status = 200 GROUP BY 1, 2))
WHERE rank <= 3;
