/* A spout and a bolt in C that use each part of the ABI: a position and a partition; state, the watermark and
 * staged output. */
#include <gale/abi_checkpoint.h>
#include <gale/abi_time.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(literal)                                        \
  {                                                          \
    GALE_STRING, sizeof(literal) - 1, { .bytes = (literal) } \
  }
#define INT(number)                      \
  {                                      \
    GALE_INT, 0, { .integer = (number) } \
  }
#define COUNT(...) (uint32_t)(sizeof((gale_value[]){__VA_ARGS__}) / sizeof(gale_value))
#define LIST(...)                             \
  {                                           \
    GALE_LIST, COUNT(__VA_ARGS__), {          \
      .items = (gale_value[]) { __VA_ARGS__ } \
    }                                         \
  }
#define MAP(...)                              \
  {                                           \
    GALE_MAP, COUNT(__VA_ARGS__) / 2, {       \
      .items = (gale_value[]) { __VA_ARGS__ } \
    }                                         \
  }

enum { NUMBERS = 1000, UNLUCKY = 13 };

typedef struct task {
  gale_host* host;
  const gale_state_host* state;
  const gale_time_host* time;
  int64_t saved; /* the spout's next number, or the bolt's sum */
  int active;
  char output[64];
} task;

static gale_status create(gale_host* host, const gale_value* context, void** self) {
  task* made = calloc(1, sizeof *made);
  gale_entry entry;
  (void)context;
  if (made == NULL) return GALE_FATAL;
  made->host = host;
  made->state = host->extension(host, GALE_STATE_EXTENSION);
  made->time = host->extension(host, GALE_TIME_EXTENSION);
  while (made->state->next(host, 0, &entry) == GALE_OK) made->saved = entry.value->as.integer;
  *self = made;
  return GALE_OK;
}

static gale_status snapshot(void* self) {
  task* me = self;
  const gale_value rank = INT(0);
  const gale_value value = INT(me->saved);
  const gale_entry entry = {&rank, &value, 0, 0};
  const int laps = me->state->quota(me->host, 0, 1, 1) > 0;
  me->state->put(me->host, 0, &entry);
  if (laps) me->state->lap(me->host, 0);
  me->state->stage(me->host, (gale_text){me->output, strlen(me->output)});
  me->output[0] = 0;
  return GALE_OK;
}

static gale_status commit(void* self, const gale_commit* commit) {
  const task* me = self;
  if (commit->output.size > 0) me->host->log(me->host, GALE_INFO, commit->output);
  return GALE_OK;
}

static const void* extension(const char* id) {
  static const gale_checkpointing calls = {sizeof calls, snapshot, commit};
  return strcmp(id, GALE_CHECKPOINT_EXTENSION) == 0 ? &calls : NULL;
}

static gale_status describe_numbers(gale_host* host) {
  const gale_value description =
      MAP(TEXT("shape"), MAP(TEXT("streams"), MAP(TEXT("default"), LIST(TEXT("n"))), TEXT("states"),
                             LIST(MAP(TEXT("name"), TEXT("next"), TEXT("kind"), TEXT("position")))));
  host->result(host, &description);
  return GALE_OK;
}

static gale_status signal_numbers(void* self, uint32_t signal) {
  task* me = self;
  me->active = signal == GALE_SIGNAL_ACTIVATE;
  if (me->active) me->time->select_partition(me->host, me->time->open_partition(me->host));
  return GALE_OK;
}

static gale_status poll_numbers(void* self) {
  task* me = self;
  const gale_value number = INT(me->saved);
  const gale_emit emit = {
      .size = sizeof emit, .flags = GALE_EMIT_ID, .rows = 1, .width = 1, .values = &number, .id = me->saved};
  if (!me->active || me->saved == NUMBERS) return GALE_FINISHED;
  ++me->saved;
  return me->host->emit(me->host, &emit);
}

static gale_status locate_number(void* self, uint64_t id) {
  const task* me = self;
  const gale_value place = MAP(TEXT("offset"), INT((int64_t)id));
  me->host->result(me->host, &place);
  return GALE_OK;
}

static gale_status describe_sum(gale_host* host) {
  const gale_value description =
      MAP(TEXT("shape"),
          MAP(TEXT("commits"), {GALE_BOOL, 0, {1}}, TEXT("time"), MAP(TEXT("fields"), LIST(TEXT("n"))),
              TEXT("states"), LIST(MAP(TEXT("name"), TEXT("sum"), TEXT("kind"), TEXT("task")))));
  host->result(host, &description);
  return GALE_OK;
}

static gale_status execute_sum(void* self, const gale_batch* batch) {
  task* me = self;
  const gale_value why = TEXT("unlucky");
  for (uint32_t row = 0; row < batch->rows; __atomic_store_n(&me->host->row, ++row, __ATOMIC_RELAXED)) {
    const int64_t number = batch->values[(size_t)row * batch->width].as.integer;
    if (number == UNLUCKY) {
      me->host->result(me->host, &why);
      return GALE_REJECTED;
    }
    me->saved += number;
  }
  return GALE_OK;
}

static gale_status signal_sum(void* self, uint32_t signal) {
  task* me = self;
  if (signal != GALE_SIGNAL_WATERMARK || me->time->watermark(me->host) != INT64_MAX) return GALE_OK;
  return snprintf(me->output, sizeof me->output, "the sum is %lld", (long long)me->saved) > 0 ? GALE_OK
                                                                                              : GALE_FATAL;
}

const gale_library* gale_plugin(void) {
  static const gale_component components[] = {{.size = sizeof(gale_component),
                                               .kind = GALE_SPOUT,
                                               .name = "numbers_v1",
                                               .describe = describe_numbers,
                                               .create = create,
                                               .destroy = free,
                                               .poll = poll_numbers,
                                               .locate = locate_number,
                                               .signal = signal_numbers,
                                               .extension = extension},
                                              {.size = sizeof(gale_component),
                                               .kind = GALE_BOLT,
                                               .name = "sum_v1",
                                               .describe = describe_sum,
                                               .create = create,
                                               .destroy = free,
                                               .execute = execute_sum,
                                               .signal = signal_sum,
                                               .extension = extension}};
  static const gale_library library = {GALE_ABI_VERSION, 2, components};
  return &library;
}
