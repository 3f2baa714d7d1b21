/* The ABI's extension for event time. The rules of abi.h hold here too.
 *
 * A spout says which file or partition each tuple is from. A bolt names its time field in its shape.
 * At each checkpoint Gale works out the bolt's watermark from the times that it has had, and sends it
 * GALE_SIGNAL_WATERMARK. Times are epoch milliseconds.
 */
#ifndef GALE_ABI_TIME_H
#define GALE_ABI_TIME_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <gale/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GALE_TIME_EXTENSION "time/1" /* the host's */

typedef struct gale_time_host {
  uint32_t size;

  /* Spouts. A task that never opens a partition is one itself. An open one holds watermarks back
   * until its tuples move them, it is closed, or it is caught up and has been silent for a while. */
  uint32_t (*open_partition)(gale_host*);
  void (*close_partition)(gale_host*, uint32_t partition);
  /* What is emitted from now on is from this one. */
  void (*select_partition)(gale_host*, uint32_t partition);
  void (*set_caught_up)(gale_host*, uint32_t partition, int caught_up);

  /* Bolts. INT64_MIN before there is one; INT64_MAX from just before FINISH. */
  int64_t (*watermark)(gale_host*);
  /* The times in what the task emits from now on may be this far behind its watermark. */
  void (*hold_back)(gale_host*, int64_t milliseconds);
} gale_time_host;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
