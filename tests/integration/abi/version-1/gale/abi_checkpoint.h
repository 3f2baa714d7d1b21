/* The ABI's extensions for managed state, source positions and committing sinks. The rules of abi.h
 * hold here too.
 *
 * A task keeps its states in its own memory. At each checkpoint it hands the host the entries that
 * changed, and when it is created it reads back those that are now its own. A state is named by its
 * place in the shape's `states`.
 */
#ifndef GALE_ABI_CHECKPOINT_H
#define GALE_ABI_CHECKPOINT_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <gale/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gale_entry {
  const gale_value* key;   /* the key's fields, then any slot; for a task's state or a position, its rank */
  const gale_value* value; /* null if the entry was removed */
  int64_t written;         /* epoch milliseconds, for a time to live; else 0 */
  uint32_t version;        /* that the state had when this was saved; `put` ignores it */
} gale_entry;

#define GALE_STATE_EXTENSION "state/1" /* the host's */

typedef struct gale_state_host {
  uint32_t size;

  /* During create: the next saved entry, valid until the next call. FINISHED follows the last. A
   * later entry replaces an earlier one of its key. On FATAL, `error` says why. */
  gale_status (*next)(gale_host*, uint32_t state, gale_entry*);

  /* During snapshot, first for each state: how many unchanged entries to put again, going round
   * them all from one snapshot to the next. That is what lets old checkpoint files go. */
  uint64_t (*quota)(gale_host*, uint32_t state, uint64_t entries, uint64_t changed);
  /* The round is complete; the next starts from the beginning. */
  void (*lap)(gale_host*, uint32_t state);
  void (*put)(gale_host*, uint32_t state, const gale_entry*);
  /* During snapshot: output that `commit` is to publish. Copied. */
  void (*stage)(gale_host*, gale_text output);

  /* The file is synced, on another thread, before the next checkpoint commits. It may be closed. */
  void (*sync)(gale_host*, int fd);
  /* Starts the next checkpoint now. */
  void (*hurry)(gale_host*);
  /* Epoch milliseconds. */
  int64_t (*wall_time)(gale_host*);
} gale_state_host;

/* The context's `run` and `component`, with `rank` and `epoch`, name an output for good. */
typedef struct gale_commit {
  uint32_t size;
  uint32_t rank; /* of the task that staged it, which may be gone since */
  uint64_t epoch;
  gale_text output;
} gale_commit;

#define GALE_CHECKPOINT_EXTENSION "checkpoint/1" /* a component's */

typedef struct gale_checkpointing {
  uint32_t size;
  /* Puts what changed since the last snapshot, and stages output. A failure stops the run. */
  gale_status (*snapshot)(void* self);
  /* A spout hears that its last snapshot is committed. A bolt publishes an output durably, and is
   * asked again after a recovery. WAITING repeats the call after the next poll. */
  gale_status (*commit)(void* self, const gale_commit*);
} gale_checkpointing;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
