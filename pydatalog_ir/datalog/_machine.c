/* machine.py, in C. That file says what each step does, and both must do the same. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* ---- Values ---------------------------------------------------------------------------------- */

/* Twice a small number, or else odd: one more than twice a position in the pool. */
typedef int32_t Value;
#define SMALL(number) (-(1L << 30) <= (number) && (number) < (1L << 30))

typedef struct {
    PyObject *codes;  /* dict: the Value of each object in `values` */
    PyObject *values; /* list */
} Pool;

static int encode(Pool *pool, PyObject *object, Value *value) {
    if (PyLong_Check(object)) {
        int overflow;
        long number = PyLong_AsLongAndOverflow(object, &overflow);
        if (!overflow && SMALL(number)) {
            *value = (Value)(number * 2);
            return 0;
        }
    }
    PyObject *code = PyDict_GetItemWithError(pool->codes, object);
    if (code) {
        *value = (Value)PyLong_AsLong(code);
        return 0;
    }
    if (PyErr_Occurred()) return -1;
    if (!SMALL(PyList_GET_SIZE(pool->values))) return PyErr_NoMemory(), -1;
    *value = (Value)(PyList_GET_SIZE(pool->values) * 2 + 1);
    if (!(code = PyLong_FromLong(*value))) return -1;
    bool failed = PyList_Append(pool->values, object) || PyDict_SetItem(pool->codes, object, code);
    Py_DECREF(code);
    return -failed;
}

static PyObject *decode(Pool *pool, Value value) {
    return value & 1 ? Py_NewRef(PyList_GET_ITEM(pool->values, value / 2)) : PyLong_FromLong(value / 2);
}

/* `sequence` must have `count` items. */
static int encode_all(Pool *pool, PyObject *sequence, Py_ssize_t count, Value *values) {
    PyObject *items = PySequence_Tuple(sequence);
    if (!items) return -1;
    bool failed = PyTuple_GET_SIZE(items) != count;
    if (failed) PyErr_Format(PyExc_ValueError, "%R does not have %zd columns", items, count);
    for (Py_ssize_t i = 0; i < count && !failed; i++)
        failed = encode(pool, PyTuple_GET_ITEM(items, i), &values[i]);
    Py_DECREF(items);
    return -failed;
}

/* A tuple of values[at[0]], values[at[1]], ...; without `at`, of the first `count` values. */
static PyObject *decode_all(Pool *pool, const Value *values, const int32_t *at, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = decode(pool, values[at ? at[i] : i]);
        if (item) PyTuple_SET_ITEM(tuple, i, item);
        else Py_CLEAR(tuple);
    }
    return tuple;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    return memory ? memory : PyErr_NoMemory();
}

static int resize(int32_t **array, size_t count) {
    int32_t *memory = realloc(*array, (count + 1) * sizeof(int32_t));
    if (!memory) return PyErr_NoMemory(), -1;
    *array = memory;
    return 0;
}

/* ---- Relations ------------------------------------------------------------------------------- */

typedef struct {
    PyObject_HEAD
    Pool pool;
    int arity;
    int32_t count, capacity, joined;
    Value *cells;
} Relation;

static inline Value *row_at(Relation *relation, int32_t row) {
    return relation->cells + (size_t)row * relation->arity;
}

/* Where the next row goes. */
static inline Value *free_row(Relation *self) {
    if (self->count == self->capacity) {
        if (!SMALL(self->capacity)) return (Value *)PyErr_NoMemory();
        int32_t capacity = self->capacity + self->capacity / 2 + 16;
        if (resize(&self->cells, (size_t)capacity * self->arity)) return NULL;
        self->capacity = capacity;
    }
    return row_at(self, self->count);
}

static int append_decoded(PyObject *list, Relation *relation, int32_t row) {
    PyObject *tuple = decode_all(&relation->pool, row_at(relation, row), NULL, relation->arity);
    if (!tuple) return -1;
    PyObject_GC_UnTrack(tuple); /* A row is in no cycle. */
    int failed = PyList_Append(list, tuple);
    Py_DECREF(tuple);
    return failed;
}

static PyObject *relation_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    Pool pool;
    int arity;
    PyObject *given, *row;
    if (!PyArg_ParseTuple(args, "(O!O!)iO", &PyDict_Type, &pool.codes, &PyList_Type, &pool.values,
                          &arity, &given))
        return NULL;
    Relation *self = (Relation *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->pool = (Pool){Py_NewRef(pool.codes), Py_NewRef(pool.values)};
    self->arity = arity;
    self->joined = INT32_MAX;
    PyObject *rows = PyObject_GetIter(given);
    for (bool failed = !rows; !failed && (row = PyIter_Next(rows)); self->count++) {
        Value *cells = free_row(self);
        failed = !cells || encode_all(&pool, row, arity, cells);
        Py_DECREF(row);
    }
    Py_XDECREF(rows);
    if (PyErr_Occurred()) Py_CLEAR(self);
    return (PyObject *)self;
}

static void relation_dealloc(Relation *self) {
    Py_DECREF(self->pool.codes);
    Py_DECREF(self->pool.values);
    free(self->cells);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *relation_rows(Relation *self, PyObject *unused) {
    PyObject *rows = PyList_New(0);
    for (int32_t row = 0; rows && row < self->count; row++)
        if (append_decoded(rows, self, row)) Py_CLEAR(rows);
    return rows;
}

static PyObject *relation_column(Relation *self, PyObject *number) {
    long at = PyLong_AsLong(number);
    if (at < 0 || at >= self->arity) return PyErr_Format(PyExc_IndexError, "no such column");
    PyObject *column = PyList_New(self->count);
    for (int32_t row = 0; column && row < self->count; row++) {
        PyObject *item = decode(&self->pool, row_at(self, row)[at]);
        if (item) PyList_SET_ITEM(column, row, item);
        else Py_CLEAR(column);
    }
    return column;
}

static PyTypeObject RelationType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "_machine.Relation",
    .tp_basicsize = sizeof(Relation),
    .tp_new = relation_new,
    .tp_dealloc = (destructor)relation_dealloc,
    .tp_methods = (PyMethodDef[]){{"rows", (PyCFunction)relation_rows, METH_NOARGS},
                                  {"column", (PyCFunction)relation_column, METH_O}, {NULL}},
};

/* ---- Indices --------------------------------------------------------------------------------- */

typedef struct {
    uint32_t hash;
    int32_t end; /* One more than the last row with this key, or 0 in a free slot. */
} Slot;

/* A hash table with open addressing. The rows that share a key are a ring, in order. */
typedef struct {
    PyObject_HEAD
    Relation *relation;
    int width;
    int32_t *columns;
    Slot *slots;
    uint32_t mask, keys;
    int32_t indexed, capacity, *next; /* An index on every column needs no `next`. */
} Index;

enum { NO_ROW = -1, FAILED = -2 };

static inline bool is_whole(Index *index) { return index->width == index->relation->arity; }

/* Neighbouring values get neighbouring slots, because rules tend to visit them in order. */
static inline uint32_t hash_key(const Value *values, const int32_t *at, int width) {
    uint64_t high = 0;
    uint32_t low = 0;
    for (int i = 0; i < width; i++) {
        uint32_t value = values[at[i]];
        high = (high + (value & ~14u)) * 0x9E3779B97F4A7C15u;
        high ^= high >> 32;
        low = low * 9 + (value >> 1 & 7);
    }
    return (uint32_t)high + low;
}

/* The slot of the key values[at[0]], values[at[1]], ..., or else the free one where it belongs. */
static inline Slot *find(Index *index, uint32_t hash, const Value *values, const int32_t *at) {
    for (uint32_t place = hash, stride = 1;; place += stride++) {
        Slot *slot = &index->slots[place & index->mask];
        if (!slot->end) return slot;
        if (slot->hash != hash) continue;
        const Value *row = row_at(index->relation, slot->end - 1);
        int i = 0;
        while (i < index->width && row[index->columns[i]] == values[at[i]]) i++;
        if (i == index->width) return slot;
    }
}

static int grow(Index *index) {
    uint32_t mask = index->mask * 2 + 1;
    Slot *slots = allocate(mask, sizeof(Slot));
    if (!slots) return -1;
    for (Slot *old = index->slots; old <= index->slots + index->mask; old++) {
        if (!old->end) continue;
        uint32_t place = old->hash, stride = 1;
        while (slots[place & mask].end) place += stride++;
        slots[place & mask] = *old;
    }
    free(index->slots);
    index->slots = slots;
    index->mask = mask;
    return 0;
}

static int catch_up(Index *index, int32_t count) {
    if (!is_whole(index) && index->capacity < count) {
        if (resize(&index->next, index->relation->capacity)) return -1;
        index->capacity = index->relation->capacity;
    }
    for (int32_t row = index->indexed; row < count; index->indexed = ++row) {
        if (index->keys >= index->mask / 2 && grow(index)) return -1;
        const Value *cells = row_at(index->relation, row);
        uint32_t hash = hash_key(cells, index->columns, index->width);
        Slot *slot = find(index, hash, cells, index->columns);
        if (index->next) {
            int32_t last = slot->end ? slot->end - 1 : row;
            index->next[row] = slot->end ? index->next[last] : row;
            index->next[last] = row;
        }
        index->keys += !slot->end;
        *slot = (Slot){hash, row + 1};
    }
    return 0;
}

/* The last row with the key, NO_ROW or FAILED. */
static inline int32_t last_row(Index *index, const Value *values, const int32_t *at) {
    Relation *relation = index->relation;
    int32_t count = is_whole(index) ? relation->count : Py_MIN(relation->count, relation->joined);
    if (!count || !index->width) return count - 1;
    if (index->indexed < count && catch_up(index, count)) return FAILED;
    return find(index, hash_key(values, at, index->width), values, at)->end - 1;
}

/* After the last row comes the first. */
static inline int32_t next_row(Index *index, int32_t row, int32_t last) {
    return index->next ? index->next[row] : index->width ? row : row == last ? 0 : row + 1;
}

static void index_dealloc(Index *self) {
    Py_DECREF(self->relation);
    free(self->columns);
    free(self->slots);
    free(self->next);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *index_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    PyObject *relation, *columns;
    if (!PyArg_ParseTuple(args, "O!O!", &RelationType, &relation, &PyTuple_Type, &columns))
        return NULL;
    Index *self = (Index *)type->tp_alloc(type, 0);
    if (!self) return NULL;
    self->relation = (Relation *)Py_NewRef(relation);
    self->width = (int)PyTuple_GET_SIZE(columns);
    self->mask = 7;
    self->slots = allocate(self->mask, sizeof(Slot));
    self->columns = allocate(self->width, sizeof(int32_t));
    for (int i = 0; self->columns && i < self->width; i++) {
        self->columns[i] = (int32_t)PyLong_AsLong(PyTuple_GET_ITEM(columns, i));
        if (self->columns[i] < 0 || self->columns[i] >= self->relation->arity)
            PyErr_SetString(PyExc_IndexError, "no such column");
    }
    if (PyErr_Occurred()) Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *index_get(Index *self, PyObject *key) {
    Value *values = allocate(2 * self->width, sizeof(Value));
    if (!values) return NULL;
    int32_t *at = values + self->width, last = FAILED;
    for (int i = 0; i < self->width; i++) at[i] = i;
    if (!encode_all(&self->relation->pool, key, self->width, values)) last = last_row(self, values, at);
    free(values);
    PyObject *rows = last == FAILED ? NULL : PyList_New(0);
    for (int32_t row = last; rows && last != NO_ROW;) {
        row = next_row(self, row, last);
        if (append_decoded(rows, self->relation, row)) Py_CLEAR(rows);
        if (row == last) break;
    }
    return rows;
}

static PyTypeObject IndexType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "_machine.Index",
    .tp_basicsize = sizeof(Index),
    .tp_new = index_new,
    .tp_dealloc = (destructor)index_dealloc,
    .tp_methods = (PyMethodDef[]){{"get", (PyCFunction)index_get, METH_O}, {NULL}},
};

/* ---- Steps ----------------------------------------------------------------------------------- */

/* In the order of steps.py. */
enum { END, ROW, SCAN, SEARCH, PROBE, ABSENT, UNLESS, APPEND, RECORD, SPEND, BLOCK, MOVE,
       EQUAL, UNEQUAL, LESS, AT_MOST, ADD, SUBTRACT, CALL, CAT };

/* Functions are pure, and rules tend to repeat a call at once, so recent calls are remembered. */
enum { MEMOS = 1 << 10, MEMO_ARGUMENTS = 8 };
typedef struct {
    PyObject *function;
    int count, outcome;
    Value result, arguments[MEMO_ARGUMENTS];
} Memo;

typedef struct {
    Pool *pool;
    Memo *memos;
    PyObject **operands;
    Value *registers;
    long long room, found;
    int proofs;
    uint16_t ticks; /* Signals are looked for each time that it wraps. */
} Machine;

static inline void bind(Machine *machine, Relation *relation, int32_t row, const int32_t *to) {
    const Value *cells = row_at(relation, row);
    for (int i = 0; i < relation->arity; i++) machine->registers[to[i]] = cells[i];
}

static PyObject *nothing; /* The empty string. */

static PyObject *cat(PyObject *parts) {
    PyObject **items = PySequence_Fast_ITEMS(parts);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(parts); i++) {
        PyObject *written = PyObject_Str(items[i]);
        if (!written) return NULL;
        Py_SETREF(items[i], written);
    }
    return PyUnicode_Join(nothing, parts);
}

/* With no function, it is `cat`. */
static int call(Machine *machine, PyObject *function, const int32_t *args, int count) {
    PyObject *arguments = decode_all(machine->pool, machine->registers, args + 1, count - 1);
    if (!arguments) return -1;
    PyObject *result = function ? PyObject_Call(function, arguments, NULL) : cat(arguments);
    Py_DECREF(arguments);
    if (!result) return -1;
    int outcome = result != Py_None && result != Py_False;
    if (outcome && encode(machine->pool, result, &machine->registers[args[0]])) outcome = -1;
    Py_DECREF(result);
    return outcome;
}

static int recall(Machine *machine, PyObject *function, const int32_t *args, int count) {
    if (count - 1 > MEMO_ARGUMENTS) return call(machine, function, args, count);
    if (!machine->memos && !(machine->memos = allocate(MEMOS, sizeof(Memo)))) return -1;
    Value *registers = machine->registers;
    uint32_t hash = hash_key(registers, args + 1, count - 1) + (uint32_t)((uintptr_t)function >> 4);
    Memo *memo = &machine->memos[hash % MEMOS];
    bool known = memo->function == function && memo->count == count;
    for (int i = 1; i < count; i++) {
        known &= memo->arguments[i - 1] == registers[args[i]];
        memo->arguments[i - 1] = registers[args[i]];
    }
    if (!known) {
        memo->function = function;
        memo->count = count;
        memo->outcome = call(machine, function, args, count);
        memo->result = registers[args[0]];
    }
    if (memo->outcome > 0) registers[args[0]] = memo->result;
    return memo->outcome;
}

/* 1 if the steps reached their end at least once, 0 if not, and -1 with an exception. */
static int follow(Machine *machine, const int32_t *step) {
    Value *registers = machine->registers;
    for (;; step += 3 + step[2]) {
        const int32_t kind = step[0], count = step[2], *args = step + 3;
        int outcome = 0;
        switch (kind) {
        case END:
            return 1;
        case ROW: {
            Relation *relation = (Relation *)machine->operands[step[1]];
            bind(machine, relation, relation->joined - 1, args);
            continue;
        }
        case SCAN: case SEARCH: case PROBE: case ABSENT: case UNLESS: {
            Index *index = (Index *)machine->operands[step[1]];
            int32_t last = last_row(index, registers, args), row = last;
            if (last == FAILED) return -1;
            if (kind == ABSENT || kind == UNLESS) {
                if (last == NO_ROW) continue;
                return kind == UNLESS;
            }
            if (last == NO_ROW) return 0;
            if (kind == PROBE) {
                if (machine->proofs)
                    bind(machine, index->relation, next_row(index, last, last), args + index->width);
                continue;
            }
            do {
                if (!++machine->ticks && PyErr_CheckSignals()) return -1;
                bind(machine, index->relation, row = next_row(index, row, last), args + index->width);
                outcome |= follow(machine, args + count);
            } while (row != last && outcome >= 0 && !(outcome && kind == SEARCH));
            return outcome;
        }
        case RECORD:
            if (!machine->proofs) continue;
            /* fall through */
        case APPEND: {
            Relation *relation = (Relation *)machine->operands[step[1]];
            Value *cells = free_row(relation);
            if (!cells) return -1;
            for (int i = 0; i < count; i++) cells[i] = registers[args[i]];
            relation->count++;
            continue;
        }
        case SPEND:
            machine->found++;
            machine->room--;
            for (int i = 1; i < count; i++) {
                PyObject *symbol = decode(machine->pool, registers[args[i]]);
                Py_ssize_t length = symbol ? PyObject_Length(symbol) : -1;
                Py_XDECREF(symbol);
                if (length < 0) return -1;
                machine->room -= length / step[1];
            }
            if (machine->room >= 0) continue;
            PyErr_Format(PyExc_OverflowError, "%d", registers[args[0]] / 2);
            return -1;
        case BLOCK:
            if (follow(machine, args) < 0) return -1;
            continue;
        case MOVE:
            registers[args[0]] = registers[args[1]];
            continue;
        case EQUAL: case UNEQUAL:
            if ((registers[args[0]] == registers[args[1]]) == (kind == EQUAL)) continue;
            return 0;
        case LESS: case AT_MOST: case ADD: case SUBTRACT: {
            long long left = registers[args[1]], right = registers[args[2]];
            if ((left | right) & 1) break;
            if (kind == LESS || kind == AT_MOST) {
                if (left < right + (kind == AT_MOST)) continue;
                return 0;
            }
            long long result = kind == ADD ? left + right : left - right;
            if (!SMALL(result / 2)) break;
            registers[args[0]] = (Value)result;
            continue;
        }
        }
        PyObject *function = kind == CAT ? NULL : machine->operands[step[1]];
        if ((outcome = recall(machine, function, args, count)) <= 0) return outcome;
    }
}

/* ---- Strata ---------------------------------------------------------------------------------- */

typedef struct {
    int32_t rule, trigger, guard, start;
} Entry;

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline int enter(Machine *machine, const int32_t *code, const Entry *entry, double *profile) {
    if (!profile) return follow(machine, code + entry->start);
    double began = now();
    long long found = machine->found;
    int outcome = follow(machine, code + entry->start);
    profile[3 * entry->rule] += now() - began;
    profile[3 * entry->rule + 1] += machine->found - found;
    profile[3 * entry->rule + 2] += outcome > 0;
    return outcome;
}

typedef struct {
    Relation *relation;
    int32_t level;
    Entry *triggers, *end;
} Queue;

static int saturate(Machine *machine, const int32_t *code, const Entry *entries, const Entry *end,
                    Queue *queues, int own, Entry *live, double *profile) {
    for (const Entry *entry = entries; entry < end; entry++) {
        int outcome = follow(machine, code + entry->guard);
        if (outcome > 0 && entry->trigger < 0) outcome = enter(machine, code, entry, profile);
        else if (outcome > 0) {
            Queue *queue = &queues[entry->trigger];
            if (!queue->triggers) queue->triggers = live;
            *live++ = *entry;
            queue->end = live;
        }
        if (outcome < 0) return -1;
    }
    for (int n = 0; n < own; n++) (queues[n].relation = (Relation *)machine->operands[n])->joined = 0;
    for (bool waiting = true; waiting;) {
        waiting = false;
        for (int n = 0; n < own; n++) queues[n].level = queues[n].relation->count;
        for (Queue *queue = queues; queue < queues + own; queue++)
            while (queue->relation->joined < queue->level) {
                if (!++machine->ticks && PyErr_CheckSignals()) return -1;
                queue->relation->joined++;
                waiting = true;
                for (Entry *entry = queue->triggers; entry != queue->end; entry++)
                    if (enter(machine, code, entry, profile) < 0) return -1;
            }
    }
    return 0;
}

static PyObject *run(PyObject *module, PyObject *args) {
    Machine machine = {0};
    const char *code, *entries;
    Py_ssize_t code_size, entries_size;
    PyObject *frame, *operands;
    Py_buffer profile;
    int own;
    if (!PyArg_ParseTuple(args, "y#y#O!O!iLpw*", &code, &code_size, &entries, &entries_size,
                          &PyTuple_Type, &frame, &PyTuple_Type, &operands, &own, &machine.room,
                          &machine.proofs, &profile))
        return NULL;
    machine.operands = PySequence_Fast_ITEMS(operands);
    machine.pool = &((Relation *)machine.operands[0])->pool;
    machine.registers = allocate(PyTuple_GET_SIZE(frame), sizeof(Value));
    Queue *queues = allocate(own, sizeof(Queue));
    Entry *live = allocate(entries_size / sizeof(Entry), sizeof(Entry));
    bool failed = PyErr_Occurred()
        || encode_all(machine.pool, frame, PyTuple_GET_SIZE(frame), machine.registers)
        || saturate(&machine, (const int32_t *)code, (const Entry *)entries,
                    (const Entry *)(entries + entries_size), queues, own, live,
                    profile.len ? profile.buf : NULL);
    free(machine.registers);
    free(machine.memos);
    free(queues);
    free(live);
    PyBuffer_Release(&profile);
    return failed ? NULL : PyLong_FromLongLong(machine.room);
}

PyMODINIT_FUNC PyInit__machine(void) {
    static PyMethodDef functions[] = {{"run", run, METH_VARARGS}, {NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_machine", NULL, -1, functions};
    if (!(nothing = PyUnicode_FromString(""))) return NULL;
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, &RelationType) || PyModule_AddType(module, &IndexType)))
        Py_CLEAR(module);
    return module;
}
