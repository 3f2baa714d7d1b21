/* The boundary between Gale and a plugin. Only C crosses it: no exceptions, no library types, and
 * no memory that the other side frees. Most authors use <gale/plugin.hpp>, which wraps this file.
 *
 * - A struct that begins with `size` grows only at its end; check `size` before using a new member.
 * - Unknown signals, map keys and stale handles are ignored.
 * - A pointer passed to a call is valid until that call returns.
 * - Every call is made on the task's own thread unless it says otherwise.
 */
#ifndef GALE_ABI_H
#define GALE_ABI_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GALE_ABI_VERSION 1

#define GALE_MAX_TUPLE_BYTES (16U << 20U) /* as encoded */
#define GALE_MAX_NESTING 64U

typedef struct gale_text {
  const char* data;
  size_t size;
} gale_text;

typedef enum gale_type {
  GALE_NULL,
  GALE_BOOL,
  GALE_INT,
  GALE_FLOAT,
  GALE_STRING,
  GALE_BYTES,
  GALE_LIST,
  GALE_MAP
} gale_type;

/* A 16-byte view. `size` counts bytes, a list's items, or a map's pairs (key, value, key, ...). */
typedef struct gale_value {
  uint32_t type;
  uint32_t size;
  union {
    int64_t integer; /* also a bool, as 0 or 1 */
    double real;
    const char* bytes;
    const struct gale_value* items;
  } as;
} gale_value;

/* Before returning FAILED, REJECTED, UNAVAILABLE, FATAL or MISMATCH, give the reason to `result`. */
typedef enum gale_status {
  GALE_OK,
  GALE_FAILED,      /* may succeed another time: uses an attempt */
  GALE_REJECTED,    /* can never succeed: a dead letter at once */
  GALE_UNAVAILABLE, /* an outage: the call is repeated after a pause, and no attempt is used */
  GALE_FATAL,       /* stops the run */
  GALE_WAITING,     /* nothing can be done before the next wake, timer or ready descriptor */
  GALE_FINISHED,    /* a spout has nothing new */
  GALE_MISMATCH     /* like FATAL: what was saved does not fit the input or the plugin any more */
} gale_status;

typedef enum gale_kind { GALE_SPOUT, GALE_BOLT, GALE_GROUPING } gale_kind;

typedef enum gale_signal {
  GALE_SIGNAL_ACTIVATE,   /* spouts: read, from now on */
  GALE_SIGNAL_DEACTIVATE, /* spouts: read nothing new, and return FINISHED from poll when idle */
  GALE_SIGNAL_TICK,       /* bolts, every topology.tick.tuple.freq.secs */
  GALE_SIGNAL_FLUSH,      /* bolts: no more input may come until what is held is settled */
  GALE_SIGNAL_FINISH,     /* bolts: the input is over; repeated if a cycle or recovery brings more */
  GALE_SIGNAL_STOP,       /* bolts: in place of FINISH, when the run stops before its input is over */
  GALE_SIGNAL_CHECKPOINT, /* bolts: before each snapshot, the last one too */
  GALE_SIGNAL_WATERMARK   /* bolts that keep time: the watermark may have moved */
} gale_signal;

typedef enum gale_level { GALE_DEBUG, GALE_INFO, GALE_WARNING, GALE_ERROR } gale_level;

/* Rows from one source task and stream. Row r is values[r * width] onwards. */
typedef struct gale_batch {
  uint32_t size;
  uint32_t input; /* an index into the context's `inputs` */
  uint32_t source_task;
  uint32_t rows;
  uint32_t width;
  const gale_value* values;
} gale_batch;

enum {
  GALE_EMIT_UNANCHORED = 1, /* a bolt: not anchored to the executing row; a spout: not tracked */
  GALE_EMIT_ID = 2,         /* a spout wants the verdict on `id` */
  GALE_EMIT_TARGETS = 4     /* record the receiving tasks, for `targets` */
};

typedef struct gale_emit {
  uint32_t size;
  uint32_t flags;
  uint32_t stream;      /* an index into the context's `streams` */
  uint32_t direct_task; /* the receiver under a direct grouping, else 0 */
  uint32_t rows;        /* each is a tuple; a spout's have the ids id, id + 1, ... */
  uint32_t width;
  uint32_t anchor_count;
  const gale_value* values;
  const uint64_t* anchors; /* held inputs */
  uint64_t id;
} gale_emit;

/* Room in the host for more rows like those of the last emit, so that most emits need no call. Using it is
 * optional. A row may go there, on the task's thread, if `rows` is below `capacity`, its `kind` is the
 * tray's, it has no list or map, and those of its strings and bytes that are longer than 16 fit. It is then
 * emitted, and cannot be refused. Any call to the host may change the tray. */
typedef struct gale_tray {
  uint32_t rows; /* raise it last, with a relaxed atomic */
  uint32_t capacity;
  uint64_t kind;
  gale_value* values; /* row r is values[r * width] onwards */
  uint64_t* tags;     /* for each row: its id if it has GALE_EMIT_ID, else host->row */
  char* bytes;        /* copy each string or bytes here, in order, and move it on by the size */
  char* bytes_end;    /* there is room past it for 16 bytes of each value */
} gale_tray;

/* For an emit with no anchors or direct task. */
#define GALE_TRAY_KIND(stream, flags, width) \
  (((uint64_t)(width) << 32U) + ((uint64_t)(stream) << 3U) + (flags))

enum { GALE_HOLD_QUEUED = 1 }; /* the timeout's clock starts only at `touch` */

#define GALE_WHOLE_BATCH UINT32_MAX

typedef struct gale_host gale_host;
struct gale_host {
  uint32_t size;
  /* Other threads read `row` and write `yield`: access both with relaxed atomics. */
  uint32_t row;   /* execute sets it before each row, and on return to the first row not done */
  uint32_t yield; /* when not 0, execute and poll should return after the row in hand */

  /* Optional abilities by name, or null. See abi_checkpoint.h and abi_time.h. */
  const void* (*extension)(gale_host*, const char* id);
  /* The outcome of the running call: a reason, a description, a shape or a place. Copied. */
  void (*result)(gale_host*, const gale_value*);
  /* Any thread. */
  void (*log)(gale_host*, gale_level, gale_text);

  /* The members below are null during describe and plan, and for groupings. */

  /* Copies the values and never blocks. Unless it returns OK, `error` says why it refused a row;
   * those before it may have been sent. */
  gale_status (*emit)(gale_host*, const gale_emit*);
  gale_text (*error)(gale_host*);
  /* The tasks that the last emit with GALE_EMIT_TARGETS reached. */
  const uint32_t* (*targets)(gale_host*, uint32_t* count);
  /* A spout turns a record that it cannot read into a dead letter; `id` is acked once it is stored. */
  void (*discard)(gale_host*, uint64_t id, const gale_value* record, gale_text why);

  /* Keeps the executing row from being acked on return. The handle is never 0. */
  uint64_t (*hold)(gale_host*, uint32_t flags);
  /* Starts a held input's timeout afresh. */
  void (*touch)(gale_host*, uint64_t held);
  /* Any thread. OK acks; UNAVAILABLE executes the input again after a pause. */
  void (*settle)(gale_host*, uint64_t held, gale_status, gale_text why);

  /* Each of these asks for a poll. Times are nanoseconds on the clock of `now`. */
  void (*wake)(gale_host*);                      /* any thread */
  void (*wake_at)(gale_host*, int64_t time);     /* once; the earliest request wins */
  void (*watch)(gale_host*, int fd, int events); /* poll(2) events, level-triggered; 0 stops */
  int64_t (*now)(gale_host*);

  gale_tray tray;
};

enum { GALE_HANDLES_FAIL = 1 }; /* a spout that resends for itself; otherwise Gale replays */

/* The maps that these calls exchange are described in docs/plugin-abi.md. Only describe, create and
 * destroy are required, with poll for a spout, execute for a bolt and choose for a grouping. */
typedef struct gale_component {
  uint32_t size;
  uint32_t kind;
  uint32_t flags;
  const char* name;

  gale_status (*describe)(gale_host*);
  /* From options and inputs to a shape. Does no I/O. Without it, the description's shape holds. */
  gale_status (*plan)(gale_host*, const gale_value* context);
  /* The host outlives the instance. */
  gale_status (*create)(gale_host*, const gale_value* context, void** self);
  void (*destroy)(void* self);

  /* Rows before host->row are acked unless held. Any other status than OK is about that row
   * or, if host->row is GALE_WHOLE_BATCH, about them all; then they come again, one by one if they failed. */
  gale_status (*execute)(void* self, const gale_batch*);
  /* A spout's turn to emit; for a bolt, the answer to a wake, timer or descriptor. */
  gale_status (*poll)(void* self);
  /* Verdicts on a spout's ids, OK or FAILED. A poll follows, even after FINISHED. */
  gale_status (*settled)(void* self, const uint64_t* ids, size_t count, gale_status, gale_text why);
  /* Gives `result` a map that says where a spout's pending id came from. */
  gale_status (*locate)(void* self, uint64_t id);
  /* A bolt that answers WAITING gets the signal again after its next poll. */
  gale_status (*signal)(void* self, uint32_t signal);
  /* Points `chosen` at indexes into the receiving tasks, valid until the next call. */
  gale_status (*choose)(void* self, const gale_batch* row, const uint32_t** chosen, uint32_t* count);
  const void* (*extension)(const char* id);
} gale_component;

typedef struct gale_library {
  uint32_t abi_version; /* first in every version */
  uint32_t count;
  const gale_component* components;
} gale_library;

/* A plugin's only export. What it returns lives as long as the process. */
__attribute__((visibility("default"))) const gale_library* gale_plugin(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
