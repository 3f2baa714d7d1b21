-- Ten posts a second, up to four seconds out of order. The words in fashion drift.
CREATE TABLE posts AS
  SELECT 1741942800000 + i * 100 - a % 4000 AS time, 'wind' || (i / 7000 + min(b % 200, c % 200)) AS one,
         'été' || min(a % 200, c % 199) AS other
  FROM numbers;

.once input
SELECT json_object('time', time, 'text', printf('The %s, and #%s!', iif(time % 3, one, upper(one)), other)) FROM posts;

.output expected
WITH words AS (SELECT time, one AS word FROM posts UNION ALL SELECT time, other FROM posts),
     slides AS (SELECT time / 300000 AS slide, word, count(*) AS uses FROM words GROUP BY 1, 2),
     windows AS (SELECT (slide - value) * 300000 AS since, word, sum(uses) AS uses
                 FROM slides, generate_series(0, 2) GROUP BY 1, 2),
     ranked AS (SELECT *, row_number() OVER (PARTITION BY since ORDER BY uses DESC, word) AS rank FROM windows)
SELECT json_object('window_start', since, 'window_end', since + 900000, 'word', word, 'count', uses, 'rank', rank)
FROM ranked WHERE rank <= 3;
